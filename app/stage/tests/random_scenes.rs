//! What must hold for any scene, tried on seeded random ones.

use fastrand::Rng;
use swiftscope_model::*;
use swiftscope_stage::*;

const SEEDS: std::ops::Range<u64> = 0..60;

fn words(rng: &mut Rng) -> String {
    let pieces = ["", "x0", "Swift.Optional<", "購入", "swift_retain ", "0x100003f40", "a&b", "\u{1}"];
    (0..rng.usize(0..=1) + rng.usize(0..4) / 2 * rng.usize(0..8))
        .map(|_| pieces[rng.usize(..pieces.len())])
        .collect()
}

fn random_block(rng: &mut Rng, index: usize, regions: &[Region]) -> Block {
    let hues = [Hue::Value, Hue::Reference, Hue::Metadata, Hue::Code, Hue::Linkage, Hue::Padding];
    let knowns = [Known::Read, Known::Computed, Known::Modelled, Known::Unknown];
    let cells = (0..rng.usize(0..14)).map(|row| Cell {
        margin: if rng.bool() { format!("+{}", row * 8) } else { words(rng) },
        value: words(rng),
        bytes: [None, Some(0), Some(1), Some(8), Some(44), Some(u64::MAX)][rng.usize(..6)],
        group: if row % 7 < 2 && index == 1 { "pet".into() } else { String::new() },
        ..Cell::new(format!("b{index}.{row}"), words(rng), hues[rng.usize(..6)], knowns[rng.usize(..4)])
    });
    let cells = cells.collect();
    let region = regions[rng.usize(..regions.len())].id.clone();
    Block { note: words(rng), ..Block::new(&format!("b{index}"), &region, words(rng), Known::Read, cells) }
}

/// Blocks come and go in one order. Each step has one active cell and at most one active arrow.
fn random_scene(seed: u64) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let regions: Vec<_> = (0..rng.usize(1..7))
        .map(|index| Region {
            id: format!("r{index}"),
            kind: RegionKind::Heap,
            title: words(rng),
            column: rng.u8(0..5),
        })
        .collect();
    let blocks: Vec<_> = (0..rng.usize(1..10)).map(|index| random_block(rng, index, &regions)).collect();
    let steps = (0..rng.usize(1..7)).map(|_| {
        let mut blocks: Vec<_> = blocks.iter().filter(|_| rng.u8(..5) > 0).cloned().collect();
        let mut cells: Vec<_> = blocks.iter_mut().flat_map(|block| &mut block.cells).collect();
        let mut arrows = Vec::new();
        if !cells.is_empty() {
            let active = rng.usize(..cells.len());
            cells[active].emphasis = Emphasis::Active;
            for index in 0..rng.usize(0..8) {
                let from = if index == 0 { active } else { rng.usize(..cells.len()) };
                let to = cells[rng.usize(..cells.len())].id.clone();
                arrows.push(Arrow { from: cells[from].id.clone(), to, active: index == 0 });
            }
        }
        let transfers =
            Vec::from_iter(arrows.first().map(|it| Transfer { from: it.from.clone(), to: it.to.clone() }));
        Step { caption: "A `step` <b>.".into(), blocks, arrows, transfers, ..Step::default() }
    });
    Scene { title: "Random".into(), steps: steps.collect(), regions, ..Scene::default() }
}

#[test]
fn every_scene_is_legible() {
    for seed in SEEDS {
        assert_eq!(check(&random_scene(seed)), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_box_keeps_its_place_on_a_page() {
    for seed in SEEDS {
        let pictures = lay_out(&random_scene(seed), Viewport::page(1000.0, true));
        for node in pictures.iter().flat_map(|picture| &picture.nodes) {
            let mut versions = pictures.iter().filter_map(|other| other.node(node.key.layer, &node.key.id));
            assert!(versions.all(|other| other.frame == node.frame), "seed {seed}: {:?} moves", node.key);
        }
    }
}

#[test]
fn active_cells_and_arrows_always_show_and_arrows_touch_their_cells() {
    for (seed, viewport) in SEEDS.flat_map(|seed| STANDARD_VIEWPORTS.map(|viewport| (seed, viewport))) {
        let scene = random_scene(seed);
        for (step, picture) in scene.steps.iter().zip(lay_out(&scene, viewport)) {
            let context = format!("seed {seed}, {viewport:?}");
            if viewport.height.is_some() {
                assert!(FONT_SIZE * picture.scale >= 23.999, "{context}");
            }
            for arrow in step.arrows.iter().filter(|arrow| arrow.active) {
                let drawn =
                    picture.node(Layer::Arrow, &format!("{} → {}", arrow.from, arrow.to)).expect(&context);
                for (id, end) in [(&arrow.from, drawn.route.first()), (&arrow.to, drawn.route.last())] {
                    let (frame, end) =
                        (picture.node(Layer::Cell, id).expect(&context).frame, end.expect(&context));
                    assert!(end.x == frame.x || end.x == frame.right(), "{context}");
                    assert!(frame.y < end.y && end.y < frame.bottom(), "{context}");
                }
            }
        }
    }
}

#[test]
fn faults_of_structure_are_named_and_still_laid_out() {
    let cell = Cell::new("twice", "", Hue::Value, Known::Read);
    let block = Block::new("b", "heap", "", Known::Read, vec![cell.clone(), cell]);
    let lost = Block::new("lost", "nowhere", "", Known::Read, Vec::new());
    let arrows = vec![Arrow { from: "twice".into(), to: "gone".into(), active: true }];
    let scene = Scene {
        regions: vec![Region { id: "heap".into(), kind: RegionKind::Heap, title: "Heap".into(), column: 0 }],
        steps: vec![Step { blocks: vec![block, lost], arrows, ..Step::default() }],
        ..Scene::default()
    };
    let faults = [
        "step 1: it has no caption",
        "step 1: the id `twice` is there twice",
        "step 1: the block `lost` is in `nowhere`, which is no region",
        "step 1: an arrow or transfer has an end at `gone`, which is not there",
    ];
    assert_eq!(check(&scene), Err(faults.map(String::from).to_vec()));
    for viewport in STANDARD_VIEWPORTS.into_iter().chain([Viewport {
        width: 0.0,
        height: Some(0.0),
        ..STANDARD_VIEWPORTS[4]
    }]) {
        assert_eq!(lay_out(&scene, viewport).len(), 1);
    }
}

#[test]
fn names_stay_text_in_a_file() {
    let mut scene = random_scene(1);
    let cell = Cell::new("cell", "<b>\u{1}", Hue::Value, Known::Read);
    scene.steps[0].blocks.push(Block::new("block", "r0", "", Known::Read, vec![cell]));
    let file =
        svg::document(&lay_out(&scene, STANDARD_VIEWPORTS[2])[0], "</title><script>\u{1}", Theme::Dark);
    assert!(file.contains("&lt;/title&gt;&lt;script&gt;") && file.contains("&lt;b&gt;"));
    assert!(!file.contains("<script") && !file.contains("<b>") && !file.contains('\u{1}'));
}

/// Each mark that can be seen: its node, its place, and how strong its fill, its line or its text is.
fn visible(picture: &Picture) -> Vec<String> {
    let mut marks = Vec::new();
    for node in &picture.nodes {
        let texts = node.texts.iter().map(|text| (text.content.clone(), text.opacity));
        let fills = node.shapes.iter().map(|shape| (format!("{:?}", shape.fill), shape.fill_opacity));
        let lines = node.shapes.iter().map(|shape| (format!("{:?}", shape.stroke), shape.stroke_opacity));
        let place = Point { x: node.frame.x + 1e-3, y: node.frame.y + 1e-3 };
        for (what, opacity) in texts.chain(fills).chain(lines).map(|(what, own)| (what, own * node.opacity)) {
            marks.extend(
                (opacity > 0.01).then(|| format!("{:?} {place} {what} {:.2}", node.key, opacity + 1e-3)),
            );
        }
    }
    marks.sort();
    marks
}

#[test]
fn the_way_between_two_steps_has_no_jump_at_either_end() {
    for seed in SEEDS {
        let pictures = lay_out(&random_scene(seed), STANDARD_VIEWPORTS[seed as usize % 5]);
        for pair in pictures.windows(2) {
            assert_eq!(visible(&between(&pair[0], &pair[1], 1e-5)), visible(&pair[0]), "seed {seed}");
            assert_eq!(visible(&between(&pair[0], &pair[1], 1.0 - 1e-5)), visible(&pair[1]), "seed {seed}");
        }
    }
}

/// A scene that copies one cell's value to another, points at that, and counts to 100.
fn copying() -> Scene {
    let region =
        |column: u8| Region { id: column.to_string(), kind: RegionKind::Heap, title: "Heap".into(), column };
    let block = |id: &str, value: &str| {
        let cell =
            Cell { value: value.into(), ..Cell::new(format!("{id}.0"), "field", Hue::Value, Known::Read) };
        Block::new(id, id, "Block", Known::Read, vec![cell])
    };
    let step = |value, count| Step {
        blocks: vec![block("0", "Cookie"), block("1", value)],
        counters: vec![Counter { label: "Bytes".into(), value: count }],
        ..Step::default()
    };
    let transfers = vec![Transfer { from: "0.0".into(), to: "1.0".into() }];
    let arrows = vec![Arrow { from: "0.0".into(), to: "1.0".into(), active: true }];
    let steps = vec![step("", 0), Step { transfers, arrows, ..step("Cookie", 100) }];
    Scene { regions: vec![region(0), region(1)], steps, ..Scene::default() }
}

#[test]
fn a_copied_value_travels_an_arrow_draws_and_a_count_ticks() {
    let staging = Staging::new(copying().into(), STANDARD_VIEWPORTS[1]);
    let (middle, end) = (staging.at(0.6), staging.at(1.0));
    let says = |picture: &Picture| {
        picture.node(Layer::Cell, "1.0").unwrap().texts.iter().any(|it| it.content == "Cookie")
    };
    assert!(!says(&middle) && says(&end), "the value is in its cell only once it has arrived");

    let chip = middle.nodes.iter().find(|node| node.key.layer == Layer::Chip).unwrap();
    assert_eq!((chip.texts[0].content.as_str(), chip.opacity), ("Cookie", 1.0));
    assert!(end.glides[0].from.x < chip.frame.x && chip.frame.x < end.glides[0].to.x);

    let [part, whole] = [&middle, &end].map(|it| it.node(Layer::Arrow, "0.0 → 1.0").unwrap().route.clone());
    assert!(
        part[0] == whole[0]
            && (whole[0].x + 1.0..whole.last().unwrap().x - 1.0).contains(&part.last().unwrap().x)
    );
    assert_eq!([0.0, 0.5, 1.0].map(|at| counters_at(&copying(), at)[0].value), [0, 50, 100]);
}

#[test]
fn a_long_scene_has_a_picture_at_every_position() {
    let mut scene = copying();
    scene.steps = scene.steps.iter().cycle().take(5000).cloned().collect();
    let staging = Staging::new(scene.into(), STANDARD_VIEWPORTS[3]);
    assert_eq!(staging.at(4999.0), staging.at(1e9));
    assert_eq!(staging.at(63.5), staging.at(1.5));
}

/// One step with these blocks, in a region of each kind.
fn still(blocks: Vec<Block>) -> Scene {
    let kinds =
        [("code", RegionKind::Instructions), ("stack", RegionKind::Stack), ("heap", RegionKind::Heap)];
    let region =
        |((id, kind), column): ((&str, _), _)| Region { id: id.into(), kind, title: id.into(), column };
    let regions = kinds.into_iter().zip(0..).map(region).collect();
    Scene { regions, steps: vec![Step { blocks, ..Step::default() }], ..Scene::default() }
}

fn field(id: &str, offset: u64, bytes: u64, hue: Hue) -> Cell {
    Cell { margin: format!("+{offset}"), bytes: Some(bytes), ..Cell::new(id, id, hue, Known::Read) }
}

#[test]
fn a_word_is_a_row_and_a_byte_an_eighth_of_one() {
    let cells = vec![
        field("flag", 0, 1, Hue::Value),
        field("padding", 1, 7, Hue::Padding),
        field("word", 8, 8, Hue::Value),
        field("three", 16, 24, Hue::Value),
    ];
    let scene = still(vec![Block::new("value", "stack", "Value", Known::Read, cells)]);
    for viewport in STANDARD_VIEWPORTS {
        let picture = lay_out(&scene, viewport).remove(0);
        let [flag, padding, word, three] =
            ["flag", "padding", "word", "three"].map(|id| picture.node(Layer::Cell, id).unwrap());
        assert!((three.frame.height / word.frame.height - 3.0).abs() < 1e-9);
        assert!(
            (padding.frame.y - flag.frame.y).abs() < 1e-9
                && (flag.frame.bottom() - word.frame.y).abs() < 1e-9
        );
        let filled = |node: &Node| match &node.shapes[1].outline {
            Outline::Boxes(boxes, _) => boxes[0].width,
            Outline::Path(_) => 0.0,
        };
        assert_eq!([flag, padding].map(|node| (8.0 * filled(node) / filled(word)).round()), [1.0, 7.0]);
    }
}

#[test]
fn offsets_byte_counts_and_instructions_show_only_as_details() {
    let code =
        Block::new("code", "code", "", Known::Read, vec![Cell::new("line", "ret", Hue::Code, Known::Read)]);
    let frame = Block::new("frame", "stack", "f()", Known::Read, vec![field("slot", 16, 8, Hue::Value)]);
    let scene = still(vec![code, Block { note: "48 B".into(), ..frame }]);
    for details in [false, true] {
        let picture = lay_out(&scene, Viewport::page(900.0, details)).remove(0);
        let says =
            |words| picture.nodes.iter().flat_map(|node| &node.texts).any(|text| text.content == words);
        assert_eq!(
            ["slot", "ret", "+16", "8 B", "48 B"].map(says),
            [true, details, details, details, details]
        );
    }
}

#[test]
fn a_freed_block_leaves_and_a_popped_frame_sinks() {
    let block =
        |id: &str| Block::new(id, id, id, Known::Read, vec![field(&format!("{id}.0"), 0, 8, Hue::Value)]);
    let mut scene = still(vec![block("stack"), block("heap")]);
    scene
        .steps
        .push(Step { blocks: vec![Block { emphasis: Emphasis::Faded, ..block("heap") }], ..Step::default() });
    let staging = Staging::new(scene.into(), STANDARD_VIEWPORTS[3]);
    let frame = |position, id| Some(staging.at(position).node(Layer::Block, id)?.frame);
    assert!(frame(0.2, "heap").unwrap().x > frame(0.0, "heap").unwrap().x + 10.0);
    assert!(frame(0.2, "stack").unwrap().y > frame(0.0, "stack").unwrap().y + 10.0);
    assert_eq!([frame(1.0, "heap"), frame(1.0, "stack")], [None, None]);
}
