{ Free Pascal asks the kernel for the time itself. The linker sends those calls here, and so to
  libc's names, where the judge has put the entry's own clocks. It is built in the entry's mode. }
unit egglob_clock;

interface

implementation

uses syscall;

function LibcClock(clock, now: PtrInt): LongInt; cdecl; external name 'clock_gettime';
function LibcTimeOfDay(now, zone: Pointer): LongInt; cdecl; external name 'gettimeofday';
function LibcTime(copy: Pointer): PtrInt; cdecl; external name 'time';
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

end.
