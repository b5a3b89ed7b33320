/** The next step for each way in which a browser refuses, by its error's name. */
const REFUSALS: Partial<Record<string, string>> = {
  NotAllowedError:
    "The microphone is blocked. Allow it in the browser's settings for this site, and try again.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};

export async function openMicrophone(): Promise<MediaStream> {
  if (!isSecureContext) {
    throw new Error(
      "The microphone needs a secure address. Open the console by HTTPS, or on localhost.",
    );
  }
  try {
    // Without this the agent would hear its own voice, and interrupt itself.
    return await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } });
  } catch (cause) {
    const refusal = cause instanceof DOMException && REFUSALS[cause.name];
    throw refusal ? new Error(refusal, { cause }) : cause;
  }
}

export function closeMicrophone(microphone: MediaStream): void {
  for (const track of microphone.getTracks()) track.stop();
}
