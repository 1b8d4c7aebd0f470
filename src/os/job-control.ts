import { DRAIN_MS } from '../base/limits';
import { statOf } from './disk';
import type { Command } from './launch';

const PERL = '/usr/bin/perl';

/*
 * When the leader of a terminal's session exits, the system hangs up on its group, and children vanish unseen.
 * So this leads the session, as a shell would: it starts the program as the foreground job, passes signals on, and
 * takes the terminal back before it ends in the same way. As on pipes, children get a moment to finish.
 * Nobody is there to type "fg", so a job that the terminal stops goes on. 0x5410 is TIOCSPGRP.
 */
const LEADER = String.raw`
my ($drain, $file, @argv) = @ARGV;
my ($job, @signals) = (0, grep !/^(KILL|STOP|CH?LD|CONT|__.*)$/, keys %SIG);
sub foreground { local $SIG{TTOU} = 'IGNORE'; ioctl STDIN, 0x5410, my $group = pack 'i', $$ }
delete $ENV{PERL_BADLANG};
$SIG{$_} = sub { kill $_[0], -$job if $job } for @signals;
if (!($job = fork)) {
  if (defined $job) { setpgrp; foreground; $SIG{$_} = 'DEFAULT' for @signals; exec { $file } @argv }
  print "execvp(3) failed.: $!\n";
  exit 1;
}
setpgrp $job, $job;
my $status;
while (waitpid $job, 2) {
  last if (($status = ${'$'}{^CHILD_ERROR_NATIVE}) & 255) != 127;
  kill 'CONT', -$job if $status >> 8 != 19;
}
foreground;
for (1 .. $drain / 5) { kill 0, -$job or last; select undef, undef, undef, 0.005 }
chdir '/proc';
$SIG{$_} = 'DEFAULT' for @signals;
kill $status & 127, $$;
exit $status >> 8;`;

/** The command, for a terminal on which the children that it leaves are to be seen. Unchanged where they cannot be. */
export function asForegroundJob<T extends Command>(command: T): T {
  if (process.platform !== 'linux' || !statOf(PERL)) return command;
  // "-t" keeps the program's PERL5OPT from applying here, and "-X" silences it.
  const leader = [PERL, '-tXe', LEADER, '--', String(DRAIN_MS), command.executable];
  const env = { ...command.env, PERL_BADLANG: '0' };
  return { ...command, env, wrapper: [...(command.wrapper ?? []), ...leader] };
}
