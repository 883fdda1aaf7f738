package espressogym.device.process

import espressogym.device.Device
import java.io.File
import java.net.URL
import java.net.URLClassLoader
import java.util.Collections
import java.util.Enumeration

/** The classes of an app and its tests. */
class AppCode private constructor(private val classpath: List<String>) {
    val loader = AppClassLoader(classpath)

    fun release() = loader.close()

    companion object {
        fun of(packages: List<String>) = AppCode(packages.flatMap { Device.state.packageNamed(it)!!.classpath }.distinct())
    }
}

/** Sees the framework, the JDK and the app's own jars, but none of the device's libraries. */
class AppClassLoader(classpath: List<String>) : URLClassLoader(classpath.map { File(it).toURI().toURL() }.toTypedArray(), getPlatformClassLoader()) {
    override fun loadClass(name: String, resolve: Boolean): Class<*> {
        if (FRAMEWORK.any(name::startsWith) && BUNDLED.none(name::startsWith)) {
            try {
                return getSystemClassLoader().loadClass(name)
            } catch (_: ClassNotFoundException) {
                // Libraries may add to the framework's packages.
            }
        }
        return super.loadClass(name, resolve)
    }

    override fun findClass(name: String): Class<*> {
        val path = name.replace('.', '/') + ".class"
        val source = findResource(path) ?: getSystemResource(path)?.takeIf { name.startsWith("android.test.") } ?: throw ClassNotFoundException(name)
        val bytes = adaptAppClass(source.openStream().use { it.readAllBytes() })
        return defineClass(name, bytes, 0, bytes.size)
    }

    private companion object {
        val FRAMEWORK = listOf("android.", "com.android.", "dalvik.", "libcore.", "javax.microedition.", "org.apache.http.", "org.json.", "org.xmlpull.", "espressogym.device.")

        /** android.test extends JUnit, which only the app has. */
        val BUNDLED = listOf("android.test.", "android.support.", "android.arch.")

        init {
            registerAsParallelCapable()
        }
    }
}
