//! One small program with one finding, in each language, for tests that vary the file around it.

pub struct Program {
    pub path: &'static str,
    /// Opens a comment that runs to the end of the line.
    pub comment: &'static str,
    /// A constant called `NAME` that holds `VALUE`.
    constant: &'static str,
    /// A function called `NAME` with a `BODY`.
    function: &'static str,
    /// Polls a server. `DECLARATIONS` stands on a line of its own, and `DELAY` is what it waits for.
    template: &'static str,
}

pub const PYTHON: Program = Program {
    path: "app.py",
    comment: "#",
    constant: "NAME = VALUE\n",
    function: "def NAME():\n    BODY\n",
    template: "import time, requests\nDECLARATIONS\ndef poll(url):\n    while True:\n        requests.get(url)\n        \
               print(\"label\"); time.sleep(DELAY)\n",
};

pub const TYPESCRIPT: Program = Program {
    path: "app.ts",
    comment: "//",
    constant: "const NAME = VALUE;\n",
    function: "function NAME() {\n    BODY\n}\n",
    template: "DECLARATIONS\nexport async function poll(url) {\n    await fetch(url);\n    \
               console.log(\"label\"); setTimeout(() => poll(url), DELAY);\n}\n",
};

pub const RUST: Program = Program {
    path: "app.rs",
    comment: "//",
    constant: "const NAME: u64 = VALUE;\n",
    function: "fn NAME() {\n    BODY\n}\n",
    template: "use std::{thread, time::Duration};\nDECLARATIONS\nfn poll(url: &str) {\n    loop {\n        \
               ureq::get(url).call();\n        \
               println!(\"label\"); thread::sleep(Duration::from_millis(DELAY));\n    }\n}\n",
};

pub const GO: Program = Program {
    path: "app.go",
    comment: "//",
    constant: "const NAME = VALUE\n",
    function: "func NAME() {\n    BODY\n}\n",
    template: "package app\nimport (\"net/http\"; \"time\")\nDECLARATIONS\nfunc Poll(url string) {\n    for {\n        \
               http.Get(url)\n        println(\"label\"); time.Sleep(DELAY * time.Millisecond)\n    }\n}\n",
};

pub const JAVA: Program = Program {
    path: "App.java",
    comment: "//",
    constant: "static final long NAME = VALUE;\n",
    function: "void NAME() {\n    BODY\n}\n",
    template: "import java.net.http.HttpClient;\nclass App {\nDECLARATIONS\nvoid poll(HttpClient http) {\n    \
               while (true) {\n        http.send(request, handler);\n        \
               System.out.println(\"label\"); Thread.sleep(DELAY);\n    }\n}\n}\n",
};

pub const ALL: [&Program; 5] = [&JAVA, &GO, &PYTHON, &RUST, &TYPESCRIPT];

impl Program {
    pub fn text(&self, declarations: &str, delay: &str) -> String {
        self.template.replace("DELAY", delay).replace("DECLARATIONS", declarations)
    }

    pub fn after(&self, declarations: &str) -> String {
        self.text(declarations, "30000")
    }

    pub fn constant(&self, name: &str, value: &str) -> String {
        self.constant.replace("NAME", name).replace("VALUE", value)
    }

    pub fn function(&self, name: &str, body: &str) -> String {
        self.function.replace("NAME", name).replace("BODY", body)
    }

    pub fn is_python(&self) -> bool {
        self.path == PYTHON.path
    }
}
