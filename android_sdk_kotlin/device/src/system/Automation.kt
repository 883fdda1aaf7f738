package espressogym.device.system

import android.accessibilityservice.IAccessibilityServiceClient
import android.app.IUiAutomationConnection
import android.app.UiAutomation
import android.graphics.Bitmap
import android.os.ParcelFileDescriptor
import android.view.InputEvent
import espressogym.device.Device
import espressogym.device.host.runInShell
import espressogym.device.link.Replaces
import espressogym.device.process.AppProcess
import espressogym.device.window.Compositor
import java.io.File

/** Answers `IUiAutomationConnection`: what a test may do with the shell's rights. */
class Automation(
    private val process: AppProcess,
) {
    val connection get() = remote(IUiAutomationConnection::class.java)

    @Unlocked
    fun connect(client: IAccessibilityServiceClient) = process.system.accessibility.connect(client)

    fun disconnect() = process.system.accessibility.disconnect()

    @Unlocked
    fun injectInputEvent(
        event: InputEvent,
        waits: Boolean,
    ) = process.system.input.inject(event, waits)

    fun setRotation(rotation: Int): Boolean {
        if (rotation !=
            UiAutomation.ROTATION_FREEZE_CURRENT
        ) {
            process.system.display.lockedRotation =
                rotation.takeIf { it != UiAutomation.ROTATION_UNFREEZE }
        }
        process.system.onSettingsChanged()
        return true
    }

    @Unlocked
    fun grantRuntimePermission(
        packageName: String,
        permission: String,
    ) {
        runInShell("pm", "grant", packageName, permission)
    }

    @Unlocked
    fun revokeRuntimePermission(
        packageName: String,
        permission: String,
    ) {
        runInShell("pm", "revoke", packageName, permission)
    }

    fun adoptShellPermissionIdentity() {
        process.system.permissions.actsAsShell = true
    }

    fun dropShellPermissionIdentity() {
        process.system.permissions.actsAsShell = false
    }
}

/** The command has ended by the time that its output can be read. */
@Replaces("android.app.UiAutomation.executeShellCommand")
fun executeShellCommand(command: String): ParcelFileDescriptor {
    val output = File.createTempFile("shell", null, Device.folder.resolve("tmp"))
    // Android splits the command at spaces and gives it to no shell.
    output.writeBytes(runInShell(*command.trim().split(Regex("\\s+")).toTypedArray()))
    return ParcelFileDescriptor.open(output, ParcelFileDescriptor.MODE_READ_ONLY).also { output.delete() }
}

@Replaces("android.app.UiAutomation.takeScreenshot")
fun takeScreenshot(): Bitmap = Compositor.bitmap(AppProcess.calling())
