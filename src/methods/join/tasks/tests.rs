use super::layout::TaskLayout;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::geometry::lines::Parity;
use crate::methods::join::testing::{levels, pool};
use crate::run::task::{Pass, Scheme};

#[test]
fn units_are_as_many_as_designed() {
    let units = |levels| TaskLayout::new(levels, &pool(2)).unwrap().tasks.iter().map(|task| task.parts).sum::<u32>();
    for (size, expected) in [(18, 11_646), (20, 45_399), (22, 174_571), (24, 667_055)] {
        assert_eq!(units(levels(size, Scheme::Fixed)), expected);
    }
    assert_eq!(units(Level::new(18, 5, Pass::First, Scheme::Sliding).into_iter().collect()), 485);
}

#[test]
fn circles_stand_for_every_set_of_rows_once() {
    for level in
        (2..=24).flat_map(|size| Level::all(size, Pass::all(true), Scheme::Sliding)).filter(|level| level.slides)
    {
        let sets = level.family(Parity::Even).len();
        let mirrors = if level.is_middle() { 1 } else { 2 };
        let layout = TaskLayout::new(vec![level], &pool(2)).unwrap();
        let units = (0..layout.tasks.len()).flat_map(|task| layout.units(task));
        assert_eq!(units.map(|unit| layout.levels[0].weight(unit) as usize).sum::<usize>(), mirrors * sets * sets);
    }
}

#[test]
fn wide_trees_may_leave_out_only_rows_that_no_unit_counts() {
    for level in (1..=17).flat_map(|size| Level::all(size, Pass::all(true), Scheme::Fixed)) {
        let layout = TaskLayout::new(vec![level], &pool(2)).unwrap();
        let level = &layout.levels[0];
        for unit in layout.all_tasks().into_iter().flat_map(|task| layout.units(task)) {
            assert!(level.may_count(Parity::Even, unit.even) && level.may_count(Parity::Odd, unit.odd), "{unit:?}");
        }
    }
    // Of the C(8, 4) = 70 sets, six are their own mirror images, and the rest pair off.
    let level = Level::new(17, 5, Pass::First, Scheme::Fixed).unwrap();
    assert_eq!((0..70).filter(|&rank| level.may_count(Parity::Odd, rank)).count(), 6 + 64 / 2);
}
