case $1 in
streams) echo out; echo err >&2; printf 'no newline'; exit 3 ;;
bytes) printf '\377\376\n'; printf '\200' >&2; od -An -tx1 ;;
ask) printf 'Name: '; read -r name; printf 'Password: '; read -r word; echo "hello $name, $word" ;;
places) pwd; echo "$HOME $TMPDIR $0"; echo "token $APP_TOKEN"; basename /a/child ;;
trap) trap 'echo stopping; exit 0' INT; echo ready; while :; do sleep 0.05; done ;;
die) echo going; kill -TERM $$ ;;
files)
  mkdir -p out/empty
  cat template/note.txt template/sub/deep.txt given.txt >out/all.txt
  printf '\377' >out/raw.bin
  # Format 1 compares none of these.
  echo $$ >out/.hidden
  ln -s "$$" out/link
  chmod "6$(($$ % 2 * 4))0" out/all.txt
  ;;
varies) echo "pid $$ at $(date +%T)" ;;
scroll) for round in 1 2 3; do seq "${round}00" "${round}14"; printf 'more? '; read -r _; done ;;
secret) stty -echo; printf 'Password: '; read -r word; stty echo; echo; echo "got $word" ;;
keys) stty raw -echo; printf 'press'; head -c 3 | od -An -c; stty size; printf '\033[31mred\033[?25l' ;;
esac
