# Prints the number of days in February of a year.
february_days() {
  year=$1
  if [ $((year % 100)) -eq 0 ]; then
    echo 28
  elif [ $((year % 4)) -eq 0 ]; then
    echo 29
  else
    echo 28
  fi
}
