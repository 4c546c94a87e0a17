# The README's chart, from one-core.csv. `scripts/regenerate-results headline` runs it in results/.
set terminal svg size 860,230 name 'nqueens' font 'sans-serif,14' noenhanced background 'white'
set datafile separator ','
set border 2
unset key
unset xtics
set ytics scale 0 nomirror
set style fill solid noborder
colour(program) = program[1:7] eq 'nqueens' ? 0x0072b2 : 0x999999

set multiplot layout 1,2 title 'Seconds on one core of an AMD EPYC (Zen 5); shorter is better'
do for [size in '19 20'] {
    times = '< grep ,' . size . ', one-core.csv'
    set autoscale x
    set autoscale y
    stats times using 3 nooutput
    # Each board has a scale of its own, with room for the longest bar's label.
    set xrange [0:STATS_max * 1.25]
    set yrange [STATS_records - 0.4:-0.6]
    set title 'N = ' . size offset 0,-0.5
    plot times using ($3 / 2):0:($3 / 2):(0.32):(colour(strcol(1))):ytic(1) with boxxyerror linecolor rgb variable notitle, \
        times using 3:0:(strcol(3)) with labels left offset 0.6,0 notitle
}
unset multiplot
