// An AudioWorklet that posts its input in frames. Bundlers copy it as it is, so it is JavaScript.
/* global AudioWorkletProcessor, registerProcessor */

class Capture extends AudioWorkletProcessor {
  constructor({ processorOptions }) {
    super();
    this.frame = new Float32Array(processorOptions.samples);
    this.filled = 0;
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      this.frame[this.filled++] = sample;
      if (this.filled < this.frame.length) continue;
      this.port.postMessage(this.frame);
      this.filled = 0;
    }
    return true;
  }
}

registerProcessor("tenon-capture", Capture);
