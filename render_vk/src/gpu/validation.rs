//! Collects what the validation layer says.

use std::{
    ffi::c_void,
    sync::{Arc, Mutex},
};

use ash::vk;

/// The warnings and errors of the validation layer, up to the first hundred.
///
/// It outlives the device, so it also shows any object that was not freed.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// The messages so far.
    pub fn messages(&self) -> Vec<String> {
        super::lock(&self.0).clone()
    }

    /// Whoever makes a messenger of this must keep a clone of the log for as long.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            // The general messages are the loader's remarks on drivers that are not in use.
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(note))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `messenger_info` gave it.
    let (message, log) =
        unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    if let Ok(mut log) = log.lock()
        && log.len() < 100
    {
        log.push(message.unwrap_or_default().to_string_lossy().into_owned());
    }
    vk::FALSE
}
