export function shortDigest(digest: string): string {
  return digest.replace("sha256:", "").slice(0, 12);
}

/** `1.2.0`, or the short digest of a plugin that has no manifest. */
export function versionName({
  version,
  digest,
}: {
  version?: string | null;
  digest?: string | null;
}): string {
  return version ?? shortDigest(digest ?? "");
}

export function signerName(signer: string): string {
  return signer === "none" ? "Not signed" : `Key ${shortDigest(signer)}`;
}
