//! Mach-O and ELF: headers, symbols, function starts and pointers.
#![no_main]

use swiftscope_analyzer::image::Image;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(image) = Image::open(&bytes.to_vec().into()) else { return };
    let _ = (
        image.symbols().map(|symbols| symbols.iter().count()),
        image.function_starts(),
        image.data_in_code(),
    );
    for section in image.sections() {
        for slot in 0..32 {
            let _ = image.pointer(section.address + 8 * slot);
        }
    }
});
