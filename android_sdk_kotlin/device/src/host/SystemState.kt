package espressogym.device.host

import espressogym.device.Device
import org.json.JSONArray
import org.json.JSONObject
import java.util.concurrent.ConcurrentHashMap

class Profile(
    json: JSONObject,
) {
    val width = json.getInt("width")
    val height = json.getInt("height")
    val density = json.getInt("density")
    val locale: String = json.getString("locale")
    val apiLevel = json.getInt("api_level")
    val freezesClock = json.getBoolean("freeze_clock")
}

class InstalledPackage(
    json: JSONObject,
) {
    val name: String = json.getString("name")
    val apk: String = json.getString("apk")
    val classpath = json.getJSONArray("classpath").strings()
    val granted = json.getJSONArray("granted").strings()
}

/** The daemon's system.json: all the state that outlives a process. */
class SystemState(
    json: JSONObject,
) {
    val profile = Profile(json.getJSONObject("profile"))
    val isConfined = json.getBoolean("confined")
    val packages = json.getJSONArray("packages").let { list -> List(list.length()) { InstalledPackage(list.getJSONObject(it)) } }
    private val settings = ConcurrentHashMap<String, String>()

    init {
        val tables = json.getJSONObject("settings")
        for (table in tables.keys()) {
            tables.getJSONObject(table).run { keys().forEach { settings["$table/$it"] = getString(it) } }
        }
    }

    fun setting(
        table: String,
        name: String,
    ): String? = settings["$table/$name"]

    fun packageNamed(name: String?) = packages.firstOrNull { it.name == name }

    companion object {
        fun read() = SystemState(JSONObject(Device.folder.resolve("system.json").readText()))
    }
}

fun JSONArray.strings() = List<String>(length(), ::getString)
