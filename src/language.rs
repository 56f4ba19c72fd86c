//! The source languages, and how a file's name or first line tells which it is in.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    Python,
    /// With TypeScript, JSX, and the scripts of Vue and Svelte files.
    JavaScript,
    Java,
    Go,
}

impl Language {
    pub const ALL: [Self; 5] = [Self::Rust, Self::Python, Self::JavaScript, Self::Java, Self::Go];

    /// Its name in the configuration.
    pub fn key(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::Java => "java",
            Self::Go => "go",
        }
    }

    pub fn of_path(path: &str) -> Option<Self> {
        Some(match crate::paths::extension(path).as_str() {
            "rs" => Self::Rust,
            "py" | "pyw" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "vue" | "svelte" => Self::JavaScript,
            "java" => Self::Java,
            "go" => Self::Go,
            _ => return None,
        })
    }

    pub fn of_interpreter(name: &str) -> Option<Self> {
        Some(match without_version(name) {
            "python" | "pypy" | "uv" => Self::Python,
            "node" | "nodejs" | "deno" | "bun" | "ts-node" | "tsx" | "zx" => Self::JavaScript,
            "java" => Self::Java,
            "rust-script" | "cargo" => Self::Rust,
            _ => return None,
        })
    }
}

fn without_version(interpreter: &str) -> &str {
    interpreter.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// The language of a source file that no frontend reads.
pub fn unread_of_path(path: &str) -> Option<&'static str> {
    Some(match crate::paths::extension(path).as_str() {
        "c" | "h" => "C",
        "cs" => "C#",
        "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "C++",
        "clj" | "cljc" | "cljs" => "Clojure",
        "coffee" => "CoffeeScript",
        "cr" => "Crystal",
        "pyx" => "Cython",
        "dart" => "Dart",
        "ex" | "exs" => "Elixir",
        "erl" => "Erlang",
        "fs" | "fsx" => "F#",
        "groovy" => "Groovy",
        "hs" => "Haskell",
        "jl" => "Julia",
        "ipynb" => "Jupyter",
        "kt" => "Kotlin",
        "lua" => "Lua",
        "nim" => "Nim",
        "m" | "mm" => "Objective-C",
        "ml" => "OCaml",
        "pl" | "pm" => "Perl",
        "php" => "PHP",
        "ps1" | "psm1" => "PowerShell",
        "r" => "R",
        "rb" | "rake" => "Ruby",
        "scala" => "Scala",
        "sh" | "bash" | "ksh" | "zsh" => "Shell",
        "swift" => "Swift",
        "vb" => "Visual Basic",
        "zig" => "Zig",
        _ => return None,
    })
}

pub fn unread_of_interpreter(name: &str) -> Option<&'static str> {
    Some(match without_version(name) {
        "lua" | "luajit" => "Lua",
        "perl" => "Perl",
        "php" => "PHP",
        "pwsh" => "PowerShell",
        "ruby" => "Ruby",
        "sh" | "ash" | "bash" | "dash" | "ksh" | "zsh" => "Shell",
        _ => return None,
    })
}

/// The program that a `#!` line names, looking through `env`.
pub fn interpreter(text: &str) -> Option<&str> {
    let line = text.trim_start_matches(crate::source::BOM).strip_prefix("#!")?.lines().next()?;
    let mut words = line.split_whitespace().map(crate::paths::file_name);
    words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))
}
