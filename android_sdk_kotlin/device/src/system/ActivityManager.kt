package espressogym.device.system

import android.app.ActivityManager.MemoryInfo
import android.app.ActivityManager.RunningAppProcessInfo
import android.content.pm.UserInfo
import android.os.Bundle
import android.os.Debug
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess

/** The part of `IActivityManager` that is about the process itself. */
class ActivityManager(
    private val process: AppProcess,
) {
    fun addInstrumentationResults(values: Bundle) = process.instrumentation?.addResults(values)

    fun finishInstrumentation(
        code: Int,
        values: Bundle?,
    ) {
        process.instrumentation?.finish(code, values)
        process.kill()
    }

    fun getRunningAppProcesses() =
        listOf(RunningAppProcessInfo(process.info.processName, process.pid, arrayOf(process.info.packageName)).also(::getMyMemoryState))

    fun getMyMemoryState(state: RunningAppProcessInfo) {
        state.uid = APP_UID
        state.importance = RunningAppProcessInfo.IMPORTANCE_FOREGROUND
    }

    fun getMemoryInfo(memory: MemoryInfo) {
        memory.totalMem = 4L shl 30
        memory.availMem = 2L shl 30
    }

    fun getProcessMemoryInfo(pids: IntArray) = Array(pids.size) { Debug.MemoryInfo() }

    fun getConfiguration() = process.system.display.configuration()

    fun getCurrentUser() = UserInfo(0, "Owner", 0)
}
