package espressogym.device.process

import android.util.Log
import espressogym.device.os.Logcat
import espressogym.device.os.setField
import java.net.Authenticator
import java.net.CookieHandler
import java.net.ProxySelector
import java.net.ResponseCache
import java.net.URL
import java.security.Security
import java.util.Locale
import java.util.Properties
import java.util.TimeZone
import java.util.logging.LogManager

/** The JDK's own global state, which an app can change and the next one must not find changed. */
object JvmGlobals {
    private lateinit var restorer: () -> Unit

    fun remember() {
        val properties = System.getProperties().toMap()
        val locale = Locale.getDefault()
        val providers = Security.getProviders().toList()
        val proxies = ProxySelector.getDefault()
        val out = System.out
        val err = Logcat.stream(Log.WARN, "System.err")
        restorer = {
            System.setProperties(Properties().apply { putAll(properties) })
            Locale.setDefault(locale)
            TimeZone.setDefault(null)
            System.setOut(out)
            System.setErr(err)
            Thread.setDefaultUncaughtExceptionHandler { _, _ -> AppProcess.ofThisThread()?.kill() }
            ProxySelector.setDefault(proxies)
            CookieHandler.setDefault(null)
            ResponseCache.setDefault(null)
            Authenticator.setDefault(null)
            URL::class.java.setField("factory", null)
            LogManager.getLogManager().reset()
            if (Security.getProviders().toList() != providers) {
                Security.getProviders().forEach { Security.removeProvider(it.name) }
                providers.forEach(Security::addProvider)
            }
        }
        restore()
    }

    fun restore() = restorer()
}
