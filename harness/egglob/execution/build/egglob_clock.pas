{ Free Pascal tells the time and sleeps by asking the kernel itself. The linker sends those calls
  here, and so to libc's names, where the judge has put the entry's own clocks. This unit is built
  in the entry's mode, so it must suit them all. }
unit egglob_clock;

interface

implementation

uses syscall;

{$ifdef EGGLOB_PROGRAM}{$linklib c}{$endif}

function LibcClock(clock, now: PtrInt): LongInt; cdecl; external name 'clock_gettime';
function LibcTimeOfDay(now, zone: Pointer): LongInt; cdecl; external name 'gettimeofday';
function LibcTime(copy: Pointer): PtrInt; cdecl; external name 'time';
function LibcSleep(clock, flags: LongInt; time, left: Pointer): LongInt; cdecl;
  external name 'clock_nanosleep';
procedure SetErrno(error: LongInt); external name 'FPC_SYS_SETERRNO';
function Kernel(number, first, second: PtrInt): PtrInt; external name '__real_FPC_SYSCALL2';

function SystemCall(number, first, second: PtrInt): PtrInt; public name '__wrap_FPC_SYSCALL2';
begin
  if number = syscall_nr_clock_gettime then
    SystemCall := LibcClock(first, second)
  else
    SystemCall := Kernel(number, first, second);
end;

function TimeOfDay(now, zone: Pointer): LongInt; public name '__wrap_FPC_SYSC_GETTIMEOFDAY';
begin
  TimeOfDay := LibcTimeOfDay(now, zone);
end;

function Seconds(copy: Pointer): PtrInt; public name '__wrap_FPC_SYSC_TIME';
begin
  Seconds := LibcTime(copy);
end;

function Nap(time, left: Pointer): LongInt; public name '__wrap_FPC_SYSC_NANOSLEEP';
const Monotonic = 1;
var error: LongInt;
begin
  error := LibcSleep(Monotonic, 0, time, left);
  if error <> 0 then SetErrno(error);
  Nap := -Ord(error <> 0);
end;

end.
