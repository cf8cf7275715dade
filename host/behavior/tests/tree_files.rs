//! Reading files of trees.

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use storm_behavior::TreeFile;

const TREES: &str = r#"<root BTCPP_format="4" main_tree_to_execute=" Main ">
  <include path="salt &amp; pepper & co.xml"/>
  <!-- A raw `&&` or `<` is accepted, as BehaviorTree.CPP accepts it. -->
  <BehaviorTree ID="Main">
    <Sequence><ScriptCondition code="a < 1 && b"/><AlwaysSuccess/></Sequence>
  </BehaviorTree>
</root>"#;

#[test]
fn attributes_are_trimmed_and_unescaped_and_keep_their_place() {
    let file = TreeFile::parse("trees.xml", TREES).expect("a valid file");
    let main = file.main_tree().expect("a main tree");
    assert_eq!((main.text, &TREES[main.span]), ("Main", " Main "));
    let includes: Vec<_> = file.includes().map(|(path, package)| (path.text, package)).collect();
    assert_eq!(includes, [("salt & pepper & co.xml", None)]);
}

#[test]
fn each_error_points_at_its_cause() {
    for (text, message, cause) in [
        ("<tree/>", "starts with `<root>`", "tree"),
        ("<root BTCPP_format='5'/>", "has format 5", "5"),
        ("<root><include/></root>", "needs a `path`", "include"),
        ("<root/><other/>", "after the file's root", "other"),
        ("<root><BehaviorTree>", "is never closed", "BehaviorTree"),
    ] {
        let problem = TreeFile::parse("trees.xml", text).err().expect("an error");
        assert!(problem.message.contains(message), "{text}: {}", problem.message);
        assert_eq!(&text[problem.span], cause);
    }
}

#[test]
fn deep_nesting_is_refused() {
    let problem = TreeFile::parse("trees.xml", &"<root>".repeat(100_000)).err().expect("an error");
    assert!(problem.message.contains("deep at most"), "{}", problem.message);
}

#[test]
fn mangled_files_never_panic() {
    for_each_mangling(TREES, |text| _ = TreeFile::parse("trees.xml", text));
}

/// Gives `parse` many copies of a text, in each of which a few stretches are replaced by scraps of syntax.
fn for_each_mangling(text: &str, parse: impl Fn(&str)) {
    let scraps =
        select(vec!["", "<", ">", "/>", "</", "\"", "=", "&", "&#x0;", "<!--", "<![CDATA[", "\n", "é"]);
    let edits = vec((any::<Index>(), 0..12_usize, scraps), 1..5);
    let result = TestRunner::deterministic().run(&edits, |edits| {
        let mut characters: Vec<char> = text.chars().collect();
        for (position, length, scrap) in edits {
            let start = position.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + length), scrap.chars());
        }
        parse(&String::from_iter(characters));
        Ok(())
    });
    assert!(result.is_ok(), "{result:?}");
}
