//! What modules may import. Each rule lists its violations, a line for each.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::scan::{Crate, Import};

/// For each module, the siblings that it imports from, with a file that does so.
type Graph<'a> = BTreeMap<String, BTreeMap<String, &'a str>>;

/// Every top-level module is in `order`, and imports only from itself and from those before it.
pub fn out_of_order(scanned: &Crate, order: &[&str]) -> BTreeSet<String> {
    let rank = |name: &str| order.iter().position(|&listed| listed == name);
    let mut violations = BTreeSet::new();
    for module in &scanned.modules {
        if let [name] = &module[..]
            && rank(name).is_none()
        {
            violations
                .insert(format!("`{name}` is not in the order of modules; add it or move it"));
        }
    }
    for Import { file, from, to } in &scanned.imports {
        let Some(own) = from.first() else { continue };
        let path = ["crate"].into_iter().chain(to.iter().map(String::as_str));
        let path = Vec::from_iter(path).join("::");
        let problem = match to.first().filter(|_| scanned.modules.contains(&to[..1])) {
            None => "is in the crate root; import from the module that defines it".into(),
            Some(other) if other == own || rank(own).is_none() => continue,
            Some(other) if rank(other).is_some() && rank(other) < rank(own) => continue,
            Some(other) => format!("is in `{other}`, which does not come before `{own}`"),
        };
        violations.insert(format!("{file}: `{path}` {problem}"));
    }
    violations
}

/// No modules with the same parent import each other in a circle. A module's imports include those
/// of the modules inside it.
pub fn circles(scanned: &Crate) -> BTreeSet<String> {
    let mut graph = Graph::new();
    for Import { file, from, to } in &scanned.imports {
        let to = scanned.definition(to);
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if let (Some(from), Some(to)) = (from.get(..=shared), to.get(..=shared))
            && scanned.modules.contains(to)
        {
            graph.entry(from.join("::")).or_default().entry(to.join("::")).or_insert(file);
        }
    }
    graph.keys().filter_map(|start| shortest_circle(&graph, start)).collect()
}

/// It passes only through modules that sort after `start`, so each circle is reported once.
fn shortest_circle(graph: &Graph, start: &str) -> Option<String> {
    let (mut routes, mut seen) = (VecDeque::from([(start, start.to_owned())]), BTreeSet::new());
    while let Some((module, route)) = routes.pop_front() {
        for (next, file) in graph.get(module).into_iter().flatten() {
            let route = format!("{route} -> {next} (in {file})");
            if next == start {
                return Some(route);
            } else if next.as_str() > start && seen.insert(next) {
                routes.push_back((next, route));
            }
        }
    }
    None
}
