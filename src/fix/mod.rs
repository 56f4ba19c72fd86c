pub fn plan(_index: &crate::index::Index, _analysed: &crate::analysis::Analysed) -> crate::finding::Fix {
    Default::default()
}
