//! Records the compiler's version, for the machine description in saved results.

fn main() {
    #[cfg(feature = "cli")]
    println!(
        "cargo::rustc-env=NQUEENS_COMPILER={}",
        rustc_version::version_meta().map_or_else(|_| "unknown".to_owned(), |meta| meta.short_version_string)
    );
    println!("cargo::rerun-if-changed=build.rs");
    // The command embeds this folder, and the compiler would not notice a new file in it.
    #[cfg(feature = "cli")]
    println!("cargo::rerun-if-changed=results/scores");
}
