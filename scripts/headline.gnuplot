# The README's plot, from one-core.csv. `scripts/regenerate-results headline` runs it in results/.
set terminal svg size 760,220 name 'nqueens' font 'sans-serif,14' noenhanced background 'white'
set datafile separator ','
set title 'Seconds to count N = 20 on one core of a 2.6 GHz Xeon (Ice Lake)'
set border 2
unset key
unset xtics
set ytics scale 0 nomirror
set xrange [0:520]
set yrange [3.6:-0.6]
set style fill solid noborder
times = '< grep ,20, one-core.csv'
colour(program) = program[1:7] eq 'nqueens' ? 0x0072b2 : 0x999999
plot times using ($3 / 2):0:($3 / 2):(0.32):(colour(strcol(1))):ytic(1) with boxxyerror linecolor rgb variable notitle, \
    times using 3:0:(strcol(3)) with labels left offset 0.6,0 notitle
