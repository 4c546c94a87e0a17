#!/bin/sh
# No package is published yet, so this takes the nqueens that is on PATH. The copy keeps results of one install comparable.
if ! command -v nqueens >/dev/null; then
  echo "nqueens is not on PATH: install it first" >&2
  echo 2 >~/install-exit-status
  exit 2
fi
cp "$(command -v nqueens)" nqueens.bin
echo $? >~/install-exit-status
./nqueens.bin --version >~/install-footnote

# A count that differs from the published one exits 1, and the suite then records no time.
cat >nqueens-count <<'END'
#!/bin/sh
./nqueens.bin "$@" --threads "$NUM_CPU_CORES" --no-checkpoint --format json --quiet >"$LOG_FILE" 2>&1
echo $? >~/test-exit-status
END
chmod +x nqueens-count
