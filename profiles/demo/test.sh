. ./calendar.sh

for case in 2023:28 2024:29 1900:28 2000:29; do
  year=${case%:*} expected=${case#*:}
  actual=$(february_days "$year")
  if [ "$actual" != "$expected" ]; then
    echo "FAIL: February $year has $expected days, not $actual"
    exit 1
  fi
done
echo "4 tests passed"
