package espressogym.device.system

import espressogym.device.process.AppProcess
import espressogym.device.window.Display
import espressogym.device.window.InputDispatcher
import espressogym.device.window.WindowManager
import espressogym.device.window.WindowSession

/** The system server, as far as one process can tell. It dies with that process. */
class SystemServices(
    private val process: AppProcess,
) {
    val display = Display(process)
    val windows = WindowManager(process)
    val input = InputDispatcher(process)
    val stack = ActivityStack(process)
    val starter = ActivityStarter(process)
    val services = ServiceManager(process)
    val broadcasts = Broadcasts(process)
    val packages = PackageManager(process)
    val permissions = Permissions(process)
    val automation = Automation(process)
    val accessibility = Accessibility(process)

    private val byInterface =
        mapOf(
            "IAccessibilityManager" to listOf(accessibility),
            "IAccessibilityServiceConnection" to listOf(accessibility),
            "IActivityClientController" to listOf(ActivityClient(process)),
            "IActivityManager" to
                listOf(ActivityManager(process), services, broadcasts, PendingIntents(process), Providers(process), permissions),
            "IActivityTaskManager" to listOf(starter),
            "IAlarmManager" to listOf(Alarms(process)),
            "IContentService" to listOf(ContentObservers()),
            "IDisplayManager" to listOf(display),
            "IInputManager" to listOf(input),
            "IJobScheduler" to listOf(Jobs(process)),
            "INotificationManager" to listOf(Toasts(process), Notifications(process)),
            "IPackageManager" to listOf(packages, permissions),
            "IPermissionManager" to listOf(permissions),
            "IPermissionChecker" to listOf(permissions),
            "IUiAutomationConnection" to listOf(automation),
            "IWindowManager" to listOf(windows),
            "IWindowSession" to listOf(WindowSession(process)),
        ) + smallServices(process)

    fun servicesFor(interfaceName: String): List<Any> = byInterface[interfaceName].orEmpty()

    fun onSettingsChanged() {
        windows.onSettingsChanged()
        stack.update()
    }
}
