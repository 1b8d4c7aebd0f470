Use the tally of this project:

  $ PATH="$TESTDIR/..:$PATH"

The folder differs in each run, so a pattern stands for it:

  $ tally init
  Keeping counters in */.tally (glob)

A counter starts at one, and keeps its value between commands:

  $ tally add tea
  Counted tea: 1
  $ tally add tea
  Counted tea: 2
  $ tally add coffee
  Counted coffee: 1

The list is sorted by name:

  $ tally list
  coffee 1
  tea 2
