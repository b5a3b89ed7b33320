/** Saves a file. Its type is dropped, so that the browser never renders it on the console's origin. */
export function download(data: BlobPart, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // The browser may begin to read it only after it has asked where to save.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
