// Starts the analyzer's WebAssembly in a worker. A failure to load reaches the page as an error event.
importScripts("swiftscope-worker.js");
wasm_bindgen({ module_or_path: "swiftscope-worker_bg.wasm" }).catch(reportError);
