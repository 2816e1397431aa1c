//! No modules import each other in a circle, and none calls a method that a higher one has added.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Every path that begins with `crate` or `super` in a module's files, from the crate's root.
fn paths(file: &Path, module: &[String], found: &mut Vec<(Vec<String>, Vec<String>)>) {
    if file.is_dir() {
        for child in fs::read_dir(file).unwrap().map(|entry| entry.unwrap().path()) {
            let name = child.file_stem().unwrap().to_str().unwrap().to_owned();
            let inner = (!["mod", "lib"].contains(&&*name)).then_some(name);
            paths(&child, &[module, inner.as_slice()].concat(), found);
        }
    } else if file.extension().is_some_and(|it| it == "rs") {
        let text = fs::read_to_string(file).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap().lines();
        let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        for path in named_in(&code.join("\n")) {
            let ups = path.iter().take_while(|part| *part == "super").count();
            let whole = match &*path[0] {
                "crate" => path[1..].to_vec(),
                "super" => [&module[..module.len() - ups], &path[ups..]].concat(),
                _ => continue,
            };
            found.push((module.to_vec(), whole));
        }
    }
}

/// Every path in some code, with `a::{b, c::d}` spelled out as `a::b` and `a::c::d`.
fn named_in(code: &str) -> Vec<Vec<String>> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    // For each open brace, what stands before the paths in it.
    let (mut prefixes, mut paths) = (vec![String::new()], Vec::new());
    for piece in code.split_inclusive(|c| !is_in_path(c)) {
        let word = piece.trim_end_matches(|c| !is_in_path(c));
        let path = format!("{}{word}", prefixes.last().unwrap());
        if !word.is_empty() && !word.ends_with("::") {
            paths.push(path.split("::").map(String::from).collect());
        }
        if piece.ends_with('{') {
            prefixes.push(if word.ends_with("::") { path } else { String::new() });
        } else if piece.ends_with('}') && prefixes.len() > 1 {
            prefixes.pop();
        }
    }
    paths
}

#[test]
fn paths_in_braces_are_found() {
    let paths = named_in("use crate::{\n    a::{B, c},\n    d,\n};\nfn e() { super::f() }");
    let paths: Vec<String> = paths.iter().map(|path| path.join("::")).collect();
    assert_eq!(paths, ["use", "crate::a::B", "crate::a::c", "crate::d", "fn", "e", "super::f"]);
}

#[test]
fn the_modules_of_each_folder_can_be_put_in_layers() {
    let mut found = Vec::new();
    paths(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut found);
    // What `lib.rs` exports is named as `crate::Name`, and comes from one of the modules.
    let exports = named_in(include_str!("../src/lib.rs"));
    let is_module =
        |name: &str| found.iter().any(|(from, _)| from.first().is_some_and(|it| it == name));
    let exports: Vec<_> =
        exports.iter().filter(|path| path.len() > 1 && is_module(&path[0])).collect();
    for (_, to) in &mut found {
        if let Some(home) = exports.iter().find(|path| path.last() == to.first()) {
            *to = home.to_vec();
        }
    }
    // An import is one between the two siblings at which its ends part.
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in found {
        if let Some(fork) = from.iter().zip(&to).position(|(one, other)| one != other) {
            imports.entry(from[..=fork].join("::")).or_default().insert(to[..=fork].join("::"));
        }
    }
    assert!(
        imports["running"].contains("driver") && imports["cli::commands"].contains("cli::input")
    );
    assert!(imports["cli"].contains("model"), "it names a report only by its export");
    while let Some(lowest) =
        imports.iter().find(|(_, needs)| needs.iter().all(|it| !imports.contains_key(it)))
    {
        imports.remove(&lowest.0.clone());
    }
    assert!(imports.is_empty(), "these are in a circle, or import one: {imports:#?}");
}

/// Every line of Rust in `src`, with the folder or the file at the top of `src` that it is in.
fn lines(path: &Path, top: &str, found: &mut Vec<(String, String)>) {
    if path.is_dir() {
        for child in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
            let name = child.file_stem().unwrap().to_str().unwrap();
            lines(&child, if top.is_empty() { name } else { top }, found);
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        found.extend(fs::read_to_string(path).unwrap().lines().map(|it| (top.into(), it.into())));
    }
}

/// A method needs no import, so one that is added from above could be called from below unseen.
#[test]
fn only_the_api_adds_methods_to_a_type_of_another_folder() {
    let mut all = Vec::new();
    lines(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut all);
    let name_in = |text: &str| text.split(|c: char| !c.is_alphanumeric()).next().map(String::from);
    let declared = |(top, line): &(String, String)| {
        let (_, rest) = ["struct ", "enum ", "trait "].iter().find_map(|it| line.split_once(it))?;
        Some((top.clone(), name_in(rest)?))
    };
    let declared = BTreeSet::from_iter(all.iter().filter_map(declared));
    let extended = |(top, line): &(String, String)| {
        let head =
            line.strip_prefix("impl")?.strip_suffix(" {").filter(|it| !it.contains(" for "))?;
        let mut depth = 0;
        let after_generics = head.trim_start_matches(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth > 0 || c == '>'
        });
        Some((top.clone(), name_in(after_generics.trim().trim_start_matches("dyn "))?))
    };
    let strays = all.iter().filter_map(extended).filter(|it| !declared.contains(it));
    let (in_api, elsewhere): (Vec<_>, Vec<_>) = strays.partition(|(top, _)| top == "api");
    assert!(in_api.iter().any(|(_, name)| name == "Scenario"), "{in_api:?}");
    assert!(elsewhere.is_empty(), "{elsewhere:?}");
}
