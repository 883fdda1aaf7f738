package espressogym.device.process

import espressogym.device.Device
import java.io.File
import java.net.URL
import java.net.URLClassLoader
import java.util.Collections
import java.util.Enumeration
import java.util.zip.ZipFile

/** Keeps the classes of the last app loaded, so that its next process starts with compiled code. */
object AppCode {
    @Volatile var loaded: AppClassLoader? = null
        private set

    fun loaderFor(packages: List<String>): AppClassLoader {
        val classpath = packages.flatMap { Device.state.packageNamed(it)!!.classpath }.distinct()
        loaded?.takeIf { it.classpath == classpath && it.isReusable }?.let { return it }
        loaded?.close()
        val loader = AppClassLoader(classpath).also { loaded = it }
        DeviceThreads.execute { loadAhead(loader, Device.folder.resolve("${packages.first()}.classes")) }
        return loader
    }

    /** In the order of loading. None if the next loader could not be kept for having them. */
    fun classNames() =
        loaded
            ?.takeIf { it.isReusable }
            ?.statics
            ?.definedClasses
            .orEmpty()
            .map { it.name }

    /** Loads on another core what an earlier start of this app needed. No initializer runs, so the app cannot tell. */
    private fun loadAhead(
        loader: AppClassLoader,
        listing: File,
    ) {
        runCatching { listing.forEachLine { name -> if (loader === loaded) loader.loadClass(name) } }
    }
}

/** Sees the framework, the JDK and the app's own jars, but none of the device's libraries. */
class AppClassLoader(
    val classpath: List<String>,
) : URLClassLoader(classpath.map { File(it).toURI().toURL() }.toTypedArray(), getPlatformClassLoader()) {
    private val jars = classpath.map(::ZipFile)
    val statics = AppStatics(this)

    /** Classes generated at run time have statics that we cannot reset. */
    val isReusable get() = findLoadedClass("net.bytebuddy.ByteBuddy") == null

    override fun loadClass(
        name: String,
        resolve: Boolean,
    ): Class<*> {
        findLoadedClass(name)?.let { return it }
        if (FRAMEWORK.any(name::startsWith) && BUNDLED.none(name::startsWith)) {
            try {
                return getSystemClassLoader().loadClass(name)
            } catch (_: ClassNotFoundException) {
                // Libraries may add to the framework's packages.
            }
        }
        if (JDK.any(name::startsWith)) return super.loadClass(name, resolve)
        return synchronized(getClassLoadingLock(name)) { findLoadedClass(name) ?: findClass(name) }
    }

    override fun findClass(name: String): Class<*> {
        val path = name.replace('.', '/') + ".class"
        val source =
            jars.firstNotNullOfOrNull { jar -> jar.getEntry(path)?.let(jar::getInputStream) }
                ?: (if (name.startsWith("android.test.")) getSystemResourceAsStream(path) else null)
                ?: throw ClassNotFoundException(name)
        val bytes = AppBytecode(source.use { it.readAllBytes() }, statics).adapted()
        return defineClass(name, bytes, 0, bytes.size).also(statics.definedClasses::add)
    }

    override fun findResources(name: String): Enumeration<URL> =
        if (name == MOCK_MAKER) Collections.enumeration(listOf(getSystemResource(JVM_MOCK_MAKER))) else super.findResources(name)

    override fun close() {
        super.close()
        jars.forEach(ZipFile::close)
    }

    companion object {
        private val FRAMEWORK =
            listOf(
                "android.",
                "com.android.",
                "dalvik.",
                "libcore.",
                "javax.microedition.",
                "org.apache.http.",
                "org.json.",
                "org.xmlpull.",
                "espressogym.device.",
            )
        private val JDK = listOf("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.")

        /** android.test extends JUnit, which only the app has. */
        private val BUNDLED = listOf("android.test.", "android.support.", "android.arch.")

        /** Mockito's plug-ins for Android write dex, so it is pointed back at its own way of making mocks. */
        private const val MOCK_MAKER = "mockito-extensions/org.mockito.plugins.MockMaker"
        const val JVM_MOCK_MAKER = "espressogym/mock-maker.txt"

        init {
            registerAsParallelCapable()
        }
    }
}
