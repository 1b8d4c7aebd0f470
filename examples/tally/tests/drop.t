  $ PATH="$TESTDIR/..:$PATH"
  $ tally init > /dev/null
  $ for name in tea tea coffee; do
  >   tally add $name
  > done
  Counted tea: 1
  Counted tea: 2
  Counted coffee: 1

Dropping a counter leaves the others:

  $ tally drop tea
  $ tally list
  coffee 1

A dropped counter starts again:

  $ tally add tea
  Counted tea: 1
