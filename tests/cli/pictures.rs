//! What is drawn, and what is printed, must fit.

use serde_json::{Value, json};

use crate::Desk;
use crate::score::{from_another_machine, saved};

const LONG_LABEL: &str = "Dual WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW \
    workstation under the desk in room 114, with turbo off and the fans at full speed";

/// Asserts that no text covers another or leaves the sheet, for letters 0.6 of their size wide.
#[track_caller]
fn assert_legible(svg: &str) {
    let document = roxmltree::Document::parse(svg).unwrap();
    let number = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let width = number(document.root_element(), "width");
    let height = number(document.root_element(), "height");
    let mut boxes: Vec<(&str, [f64; 4])> = Vec::new();
    for node in document.descendants().filter(|node| node.has_tag_name("text")) {
        let text = node.text().unwrap().trim();
        let size = number(node, "font-size");
        let x = number(node, "x");
        let y = number(node, "y");
        let length = 0.6 * size * text.chars().count() as f64;
        let along = length
            * ["start", "middle", "end"].iter().position(|&at| node.attribute("text-anchor") == Some(at)).unwrap()
                as f64
            / 2.0;
        let across = size
            * ["0.76em", "0.5ex", "-0.5ex"].iter().position(|&at| node.attribute("dy") == Some(at)).unwrap() as f64
            / 2.0;
        let own = match node.attribute("transform") {
            None => [x - along, y - across, x - along + length, y - across + size],
            Some(_) => [x - across, y + along - length, x - across + size, y + along],
        };
        assert!(own[0] >= 0.0 && own[1] >= 0.0 && own[2] <= width && own[3] <= height, "{text:?} is cut off");
        for (other, its) in boxes.iter().filter(|_| !text.is_empty()) {
            assert!(
                own[2] <= its[0] || its[2] <= own[0] || own[3] <= its[1] || its[3] <= own[1],
                "{text:?} covers {other:?}"
            );
        }
        boxes.extend((!text.is_empty()).then_some((text, own)));
    }
    assert!(boxes.len() >= 4);
}

/// The rectangles of work in a timeline: the top of each, and its width.
fn rectangles(svg: &str) -> Vec<(u32, u32)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let is_work = |node: &roxmltree::Node| ["#0072B2", "#56B4E9"].map(Some).contains(&node.attribute("fill"));
    document
        .descendants()
        .filter(is_work)
        .map(|node| ["y", "width"].map(|name| node.attribute(name).unwrap().parse().unwrap()).into())
        .collect()
}

#[test]
fn a_timeline_has_a_lane_for_each_thread_and_a_rectangle_for_each_task() {
    let desk = Desk::new();
    assert_eq!(desk.run("12 --method classic --split-depth 2 --schedule static -j 5 --timeline t.svg").ok(), "14200\n");
    let drawn = rectangles(&desk.read("t.svg"));
    assert_eq!(drawn.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect::<Vec<_>>(), [22; 5]);

    // One task leaves three of four threads idle throughout.
    desk.run("12 --method classic --split-depth 0 -j 4 --timeline t.svg").ok();
    let svg = desk.read("t.svg");
    let utilisation: f64 = svg
        .split("utilisation")
        .nth(1)
        .unwrap()
        .split('%')
        .next()
        .unwrap()
        .rsplit(['>', ' ', '\n'])
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(0.0 < utilisation && utilisation <= 25.0 && rectangles(&svg).len() == 1);

    let tasks = desk.run("13 --method search --timeline t.svg --format json").results()[0]["tasks"].take();
    assert_eq!(tasks, rectangles(&desk.read("t.svg")).len());
    for (line, code) in [("15 --method join", 0), ("8", 0), ("26 --method classic --split-depth 1 --time-limit 2s", 3)]
    {
        desk.run(&format!("{line} --timeline {code}.svg")).ends(code, "");
        assert!(!rectangles(&desk.read(&format!("{code}.svg"))).is_empty(), "{line}");
    }
    desk.run("8..9 --timeline t.svg").refused("one size");
    desk.run("8 --method scan --timeline t.svg").refused("no tasks");
    desk.run("8 --timeline c --checkpoint c").refused("something else");
}

#[test]
fn a_timeline_of_very_many_tasks_stays_under_2_mb() {
    let desk = Desk::new();
    for threads in [1, 16, 256] {
        desk.run(&format!("12 --method classic --split-depth 7 -j {threads} --timeline t.svg")).ok();
        let svg = desk.read("t.svg");
        assert!(svg.len() < 2_000_000 && svg.contains("120104") && svg.contains("merged"), "{} bytes", svg.len());
        assert_legible(&svg);
    }
}

/// Results of `scaling` for each power of two up to `cpus`.
fn scaled(cpus: u64) -> Value {
    let mut scaling = saved("scaling");
    let first = scaling["results"][0].clone();
    let result = |threads: u64| {
        let mut result = first.clone();
        let seconds = 0.1 + 100.0 / threads as f64;
        result["threads"] = threads.into();
        result["seconds"] = seconds.into();
        result["samples"] = json!([seconds]);
        result
    };
    scaling["results"] = (0..=cpus.ilog2()).map(|power| result(1 << power)).collect();
    scaling["machine"]["usable_cpus"] = cpus.into();
    scaling["label"] = LONG_LABEL.into();
    scaling
}

#[test]
fn no_label_overlaps_or_is_cut_off_and_text_fits_80_columns() {
    let desk = Desk::new();
    let mut lines = Vec::new();
    for cpus in [2, 16, 256] {
        desk.write(&format!("scaling{cpus}"), &scaled(cpus).to_string());
        for kind in ["bench", "score"] {
            desk.write(&format!("{kind}{cpus}"), &from_another_machine(&saved(kind), cpus, 1.1, LONG_LABEL));
        }
        lines.push(format!("report scaling{cpus}"));
    }
    lines.extend(["scaling", "bench", "score"].map(|kind| format!("report {kind}2 {kind}16 {kind}256")));
    for kind in ["count", "burn-in", "per-core", "scaling-factors"] {
        let mut labelled = saved(kind);
        labelled["label"] = LONG_LABEL.into();
        desk.write(kind, &labelled.to_string());
    }
    lines.push("report count burn-in per-core scaling-factors score2 bench2".to_owned());
    let timed = format!("--runs 1 --warmup 0 --label '{LONG_LABEL}'");
    lines.push(format!("scaling 8 -j 1,2,16,256 {timed}"));
    for sizes in ["9", "1..11 --block 1,1"] {
        lines.push(format!("bench {sizes} --method search,classic -j 1,256 --kernel portable --split-depth 1,2 --schedule static,stealing {timed}"));
    }
    let fits = |line: &str| {
        let ran = desk.run(line).ends(0, "");
        assert!(
            ran.out.lines().chain(ran.err.lines()).all(|line| line.chars().count() <= 80),
            "{line}:\n{}{}",
            ran.out,
            ran.err
        );
    };
    for line in lines {
        fits(&format!("{line} --plot p.svg"));
        assert_legible(&desk.read("p.svg"));
    }
    [
        "info",
        "12..16 --classes",
        "16 --double-check --checkpoint c",
        "merge c --audit 2",
        "verify 0..9,28",
        "estimate 12",
        "--help",
    ]
    .into_iter()
    .for_each(fits);
    for command in
        ["count", "verify", "score", "bench", "scaling", "report", "estimate", "merge", "list", "check", "info"]
    {
        fits(&format!("{command} --help"));
    }
}

#[test]
fn the_axis_of_threads_has_only_whole_numbers() {
    let desk = Desk::new();
    for cpus in [1, 2, 4, 16, 256] {
        desk.write("s", &scaled(cpus).to_string());
        desk.run("report s --plot p.svg").ok();
        let svg = desk.read("p.svg");
        let document = roxmltree::Document::parse(&svg).unwrap();
        let centred = document.descendants().filter(|node| node.attribute("text-anchor") == Some("middle"));
        let ticks: Vec<f64> = centred.filter_map(|node| node.text()?.trim().parse().ok()).collect();
        assert!(ticks.len() >= 2 && ticks.iter().all(|tick| tick.fract() == 0.0), "{ticks:?}");
    }
}
