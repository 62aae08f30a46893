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
        Step { caption: "A `step` <b>.".into(), blocks, arrows, ..Step::default() }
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
        let pictures = lay_out(&random_scene(seed), Viewport::Flowing { width: 1000.0 });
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
            if matches!(viewport, Viewport::Fitted { .. }) {
                assert!(FONT_SIZE * picture.scale >= 24.0, "{context}");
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
    for viewport in STANDARD_VIEWPORTS.into_iter().chain([Viewport::Fitted { width: 0.0, height: 0.0 }]) {
        assert_eq!(lay_out(&scene, viewport).len(), 1);
    }
}

#[test]
fn names_stay_text_in_a_slide() {
    let mut scene = random_scene(1);
    scene.title = "</title><script>\u{1}".into();
    let picture = &lay_out(&scene, STANDARD_VIEWPORTS[1])[0];
    let slide = svg::slide(&scene, &scene.steps[0], picture, Theme::Dark).svg;
    assert!(slide.contains("&lt;/title&gt;&lt;script&gt;") && slide.contains("&lt;b&gt;"));
    assert!(!slide.contains("<script") && !slide.contains('\u{1}'));
}
