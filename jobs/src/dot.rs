//! The live graph as text for Graphviz.

use std::collections::HashSet;
use std::fmt::Write;

use crate::sched::{Id, Phase, Record, State};
use crate::{Priority, Spawner};

struct Node {
    id: Id,
    name: &'static str,
    state: State,
    dependencies: Vec<Id>,
}

impl Spawner {
    /// The jobs that have not ended and the edges between them, in Graphviz's DOT language.
    ///
    /// It stops nothing, so each job is shown as it was at some moment during the call. A batch shows
    /// as the jobs that are running it.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let (_promise, read) = pool.promise::<()>("read")?;
    /// let _parse = pool.job("parse").after(&read).spawn(|_| ())?;
    /// assert!(pool.to_dot().contains(r#"[label="parse\nwaiting, Normal"]"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_dot(&self) -> String {
        let records = self.scheduler().records.iter();
        let nodes: Vec<_> =
            records.filter_map(|(index, record)| Node::read(index, record)).collect();
        let shown: HashSet<_> = nodes.iter().map(|node| node.id).collect();
        let mut dot = String::from("digraph jobs {\n");
        for node in &nodes {
            let index = node.id.index();
            _ = writeln!(dot, "  j{index} [label=\"{}\\n{}\"];", escape(node.name), node.status());
            for dependency in node.dependencies.iter().filter(|id| shown.contains(id)) {
                _ = writeln!(dot, "  j{} -> j{index};", dependency.index());
            }
        }
        dot + "}\n"
    }
}

impl Node {
    fn read(index: u32, record: &Record) -> Option<Self> {
        let state = record.state();
        if state.0 == 0 || state.band() == State::DRAFT || state.phase() >= Phase::Ran {
            return None;
        }
        let id = state.id(index);
        let dependencies = record.unchecked_edges().collect();
        // Last, because it fails if the record was reused meanwhile.
        let name = record.name(id)?;
        Some(Self { id, name, state, dependencies })
    }

    fn status(&self) -> String {
        let phase = match self.state.phase() {
            _ if self.state.has(State::CANCELLED) => return "cancelled".into(),
            Phase::Waiting => "waiting",
            Phase::Ready => "ready",
            _ => "running",
        };
        match self.state.band() {
            State::PROMISED => "promised".into(),
            State::PINNED => format!("{phase}, on one thread"),
            band => format!("{phase}, {:?}", Priority::ALL[band]),
        }
    }
}

fn escape(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}
