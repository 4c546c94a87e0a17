//! A sceptic's audit: recounts saved tasks from the definitions in `docs/` alone, by sorting every
//! solution into the task that covers it.

use std::collections::{BTreeMap, BTreeSet};

use nqueens::{Board, Solution};

type Counts = BTreeMap<String, u64>;

/// The tasks of a saved checkpoint that have solutions.
fn recorded(name: &str) -> Counts {
    let journal = std::fs::read_to_string(format!("tests/fixtures/{name}.txt")).unwrap();
    let tasks = journal.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        ["task", name, count, ..] if count != "0" => Some((name.to_owned(), count.parse().unwrap())),
        _ => None,
    });
    tasks.collect()
}

/// The line sets of one parity in one level and pass.
struct Sets {
    width: usize,
    is_middle: bool,
    slides: bool,
    pass: u32,
}

impl Sets {
    fn reverse(&self, set: u32) -> u32 {
        (0..self.width).map(|i| (set >> i & 1) << (self.width - 1 - i)).sum()
    }

    fn complement(&self, set: u32) -> u32 {
        set ^ ((1 << self.width) - 1)
    }

    fn rotate(&self, set: u32) -> u32 {
        (2 * set + (set >> (self.width - 1))) % (1 << self.width)
    }

    fn least_rotation(&self, set: u32) -> u32 {
        let rotations = std::iter::successors(Some(set), |&set| Some(self.rotate(set)));
        rotations.take(if self.slides { self.width } else { 1 }).min().unwrap()
    }

    fn class(&self, set: u32) -> i64 {
        let other = if self.is_middle { self.complement(set) } else { set };
        let images = [set, self.reverse(set), other, self.reverse(other)];
        let class = i64::from(images.map(|image| self.least_rotation(image)).into_iter().min().unwrap());
        if self.pass == 1 { class } else { -class }
    }

    fn order(&self, set: u32) -> (i64, u32, u32) {
        (self.class(set), self.least_rotation(set), set)
    }

    fn rank(&self, set: u32) -> u32 {
        let peers = (0u32..1 << self.width).filter(|other| other.count_ones() == set.count_ones());
        let own = self.order(set);
        peers.filter(|&other| self.order(other) < own).count() as u32
    }
}

fn z_order(a: u32, b: u32) -> u32 {
    (0..8).map(|i| (a >> i & 1) << (2 * i) | (b >> i & 1) << (2 * i + 1)).sum()
}

/// Re, Ro, Ce and Co.
fn cell_of(solution: &Solution) -> [u32; 4] {
    let mut cell = [0; 4];
    for (row, &column) in
        solution.columns().iter().enumerate().filter(|&(row, &column)| row % 2 == usize::from(column % 2))
    {
        cell[row % 2] |= 1 << (row / 2);
        cell[2 + row % 2] |= 1 << (column / 2);
    }
    cell
}

/// The task that counts a cell, and the cell's weight there, times N.
fn join_task(size: usize, scheme: u32, pass: u32, [re, ro, ce, co]: [u32; 4]) -> Option<(String, u64)> {
    let k = re.count_ones() as usize;
    let slides = scheme == 2 && 4 * k <= size + 4;
    let [even, odd] = [size.div_ceil(2), size / 2].map(|width| Sets { width, is_middle: 4 * k == size, slides, pass });
    let double_if = |condition: bool| 1 + u64::from(condition);
    let (mut images, cell_weight);
    if size % 2 == 1 {
        images = vec![(re, ro), (even.reverse(re), odd.reverse(ro))];
        (even.class(ce) <= even.class(re) && co <= odd.reverse(co)).then_some(())?;
        cell_weight = double_if(even.class(ce) < even.class(re)) * double_if(co != odd.reverse(co));
    } else {
        images = vec![(re, ro), (odd.reverse(ro), even.reverse(re))];
        if 4 * k == size {
            images.extend(images.clone().into_iter().map(|(re, ro)| (even.complement(re), odd.complement(ro))));
        }
        let highest = even.class(ce).max(odd.class(co));
        let limit = if slides { odd.class(ro).max(even.class(re)) } else { odd.class(ro) };
        (4 * k >= size && highest <= limit).then_some(())?;
        cell_weight = double_if(highest < limit) * double_if(4 * k > size);
    }
    let circle = |first| std::iter::successors(Some(first), |&(re, ro)| Some((odd.rotate(ro), re)));
    let windows = if slides { size } else { 1 };
    let images: BTreeSet<(u32, u32)> = images.into_iter().flat_map(|first| circle(first).take(windows)).collect();
    let order = |&(re, ro): &(u32, u32)| [(&odd, ro), (&even, re)].map(|(sets, set)| sets.order(set));
    let greatest = images.iter().copied().max_by_key(order).unwrap();
    let times = circle(greatest).take(windows).filter(|&window| window == (re, ro)).count();
    (times > 0).then_some(())?;
    let a = even.rank(greatest.0);
    let b = odd.rank(greatest.1);
    let index = match scheme {
        _ if slides => b * (0u32..1 << odd.width).filter(|set| set.count_ones() as usize == k).count() as u32 + a,
        1 => z_order(a / 8, b / 8),
        _ => 16 * z_order(a / 16, b / 16) + a % 16,
    };
    Some((format!("{pass}.{k}.{index}"), cell_weight * (images.len() * times * size / windows) as u64))
}

#[test]
fn the_joins_tasks_cover_what_the_docs_say() {
    let fixed = "checkpoint-1/join";
    let sliding = "checkpoint-2/sliding";
    for (name, scheme, size) in [(fixed, 1, 12), (fixed, 1, 13), (fixed, 1, 14), (sliding, 2, 12), (sliding, 2, 14)] {
        let mut cells: BTreeMap<[u32; 4], u64> = BTreeMap::new();
        for solution in Board::new(size).unwrap().solutions() {
            *cells.entry(cell_of(&solution)).or_default() += 1;
        }
        let mut expected = Counts::new();
        for (cell, solutions) in cells {
            for (task, weight) in [1, 2].into_iter().filter_map(|pass| join_task(size, scheme, pass, cell)) {
                *expected.entry(task).or_default() += weight * solutions;
            }
        }
        let recorded: Counts =
            recorded(&format!("{name}-{size}")).into_iter().map(|(task, count)| (task, count * size as u64)).collect();
        assert_eq!(recorded, expected, "{name}-{size}");
    }
}

#[test]
fn the_tasks_of_a_count_by_square_cover_what_the_docs_say() {
    for (size, row) in [(14, 0), (15, 1)] {
        let mut solutions: BTreeMap<(usize, u32, u32), u64> = BTreeMap::new();
        for solution in Board::new(size).unwrap().solutions() {
            let column = usize::from(solution.columns()[row]);
            let [re, ro, ..] = cell_of(&solution);
            let is_counted = if size % 2 == 0 { column % 2 == 1 } else { column <= size / 2 };
            if is_counted {
                *solutions.entry((column.min(size - 1 - column), re, ro)).or_default() += 1;
            }
        }
        let mut expected = Counts::new();
        for ((column, re, ro), count) in solutions {
            let k = re.count_ones();
            let sets = |width| Sets { width, is_middle: 4 * k as usize == size, slides: false, pass: 1 };
            let patch = z_order(sets(size.div_ceil(2)).rank(re) / 8, sets(size / 2).rank(ro) / 8);
            *expected.entry(format!("1.{}.{}", 16 * row + column, 32 * (patch / 16) + k)).or_default() += count;
        }
        assert_eq!(recorded(&format!("checkpoint-2/squares-{size}")), expected);
    }
}

#[test]
fn the_searchs_tasks_cover_what_the_docs_say() {
    const LAST: i32 = 8;
    let queens =
        |[top, bottom, left, right]: [i32; 4]| BTreeSet::from([(0, top), (LAST, bottom), (left, 0), (right, LAST)]);
    let attack =
        |a: &(i32, i32), b: &(i32, i32)| a < b && (a.0 == b.0 || a.1 == b.1 || (a.0 - b.0).abs() == (a.1 - b.1).abs());
    let images = |[t, b, l, r]: [i32; 4]| {
        let flips = |[t, b, l, r]: [i32; 4]| {
            [
                [t, b, l, r],
                [LAST - t, LAST - b, r, l],
                [b, t, LAST - l, LAST - r],
                [LAST - b, LAST - t, LAST - r, LAST - l],
            ]
        };
        flips([t, b, l, r]).into_iter().chain(flips([l, r, t, b])).collect::<BTreeSet<_>>()
    };
    let borders = (0..9 * 9 * 9 * 9).map(|i| [i / 729, i / 81 % 9, i / 9 % 9, i % 9]);
    let roots = borders.filter(|&border| {
        let is_least =
            images(border).into_iter().min_by_key(|image| ((2 * image[0] - LAST).abs(), *image)) == Some(border);
        is_least && !queens(border).iter().any(|a| queens(border).iter().any(|b| attack(a, b)))
    });
    let solutions: Vec<_> = Board::new(9).unwrap().solutions().collect();
    let mut expected = Counts::new();
    for (index, root) in roots.enumerate() {
        let has_border =
            |columns: &[u8]| queens(root).iter().all(|&(row, column)| i32::from(columns[row as usize]) == column);
        let count = solutions.iter().filter(|solution| has_border(solution.columns())).count() * images(root).len();
        expected
            .extend([1, 2].into_iter().filter(|_| count > 0).map(|pass| (format!("{pass}.0.{index}"), count as u64)));
    }
    assert_eq!(recorded("checkpoint-1/search-9"), expected);
}
