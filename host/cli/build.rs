fn main() -> anyhow::Result<()> {
    tenon_guest_build::embed(&["tenon-files", "tenon-fetch", "tenon-time"])
}
