  $ PATH="$TESTDIR/..:$PATH"

Nothing works before "init", which works only once:

  $ tally list
  tally: there are no counters here; run "tally init"
  [1]
  $ tally init
  Keeping counters in /.+/\.tally (re)
  $ tally init
  tally: there are counters here already
  [1]

Only a counter that exists can be dropped:

  $ tally drop tea
  tally: there is no counter "tea"
  [1]

A wrong call has the status 2:

  $ tally add ../tea
  tally: a name has only the letters a to z
  [2]
  $ tally
  tally: usage: tally init | add NAME | drop NAME | list
  [2]
