package espressogym.device.window

import android.animation.Animator
import android.animation.ValueAnimator
import android.graphics.Rect
import android.graphics.drawable.AnimatedVectorDrawable
import android.graphics.drawable.RippleDrawable
import android.view.Choreographer
import android.view.View
import android.view.ViewRootImpl
import android.view.ViewTreeObserver
import espressogym.device.link.After
import espressogym.device.link.Before
import espressogym.device.link.Replaces
import espressogym.device.os.MILLISECOND
import espressogym.device.os.call
import espressogym.device.os.field
import espressogym.device.os.setField
import espressogym.device.os.setFields

// Views record their display lists on every frame, as on a phone. Pixels are made only for a screenshot.

@Replaces("android.view.ViewRootImpl.enableHardwareAcceleration")
fun enableDisplayLists(root: ViewRootImpl) =
    root.field<Any>("mAttachInfo").setFields(
        "mHardwareAccelerated" to true,
        "mHardwareAccelerationRequested" to true,
    )

@Replaces("android.view.View.canHaveDisplayList")
fun canHaveDisplayList(view: View) = view.isAttachedToWindow

@Replaces("android.view.ViewRootImpl.draw")
fun recordFrame(root: ViewRootImpl): Boolean {
    val attachInfo = root.field<Any>("mAttachInfo")
    val observer = attachInfo.field<ViewTreeObserver>("mTreeObserver")
    if (attachInfo.field("mViewScrollChanged")) {
        attachInfo.setField("mViewScrollChanged", false)
        observer.call("dispatchOnScrollChanged")
    }
    observer.dispatchOnDraw()
    attachInfo.setField("mDrawingTime", root.field<Choreographer>("mChoreographer").lastFrameTimeNanos / MILLISECOND)
    root.field<Rect>("mDirty").setEmpty()
    root.setField("mIsAnimating", false)
    root.view?.let(::record)
    Compositor.invalidate()
    (observer.call("captureFrameCommitCallbacks") as List<*>?)?.forEach { root.view?.post(it as Runnable) }
    return false
}

private const val PFLAG_DRAWN = 0x20
private const val PFLAG_INVALIDATED = 1 shl 31

/** As `ThreadedRenderer.updateViewTreeDisplayList`. */
private fun record(view: View) {
    val flags = view.field<Int>("mPrivateFlags")
    view.setFields(
        "mRecreateDisplayList" to (flags and PFLAG_INVALIDATED != 0),
        "mPrivateFlags" to (flags and PFLAG_INVALIDATED.inv() or PFLAG_DRAWN),
    )
    view.updateDisplayListIfDirty()
    view.setField("mRecreateDisplayList", false)
}

// No render thread runs between screenshots, so what it would animate is animated by the main thread.

@Before("android.graphics.drawable.RippleDrawable.draw", "android.graphics.drawable.RippleDrawable.onStateChange")
fun drawRipplesInSoftware(ripple: RippleDrawable) {
    ripple.setForceSoftware(true)
    ripple.field<Any>("mState").setField("mRippleStyle", RippleDrawable.STYLE_SOLID)
}

@After("android.graphics.drawable.AnimatedVectorDrawable.<init>")
fun animateOnMainThread(drawable: AnimatedVectorDrawable) = drawable.forceAnimationOnUI()

@Replaces("android.view.ViewAnimationUtils.createCircularReveal")
fun revealAtOnce(): Animator = ValueAnimator.ofFloat(0f, 1f)

@Replaces("android.view.SurfaceControl.nativeCreateTransaction", "android.view.SurfaceControl.nativeCreate")
fun createSurfaceHandle() = 1L
