//! Reading files of trees.

use storm_behavior::TreeFile;

use crate::support::{run, xml};

pub(crate) const TREES: &str = r#"<root BTCPP_format="4" main_tree_to_execute=" Main ">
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
        ("<root ID=“T”/>", "straight quotes", "“"),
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
fn a_tree_that_would_be_vast_is_refused() {
    let level = |n: u32| {
        format!(
            "<BehaviorTree ID='L{n}'><Sequence><SubTree ID='L{0}'/><SubTree ID='L{0}'/></Sequence></BehaviorTree>",
            n + 1
        )
    };
    let more =
        (0..40).map(level).collect::<String>() + "<BehaviorTree ID='L40'><AlwaysSuccess/></BehaviorTree>";
    let deep = format!("{}<AlwaysSuccess/>{}", "<Inverter>".repeat(50_000), "</Inverter>".repeat(50_000));
    for (text, says) in [(xml("<SubTree ID='L0'/>", &more), "nodes at most"), (xml(&deep, ""), "deep")] {
        let problem = run(&text, 0, 0).expect_err("a refusal");
        assert!(problem.message.contains(says), "{}", problem.message);
    }
}
