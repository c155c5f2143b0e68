{ Always go to the nearest city that is left. Standard error is your log. }
program Starter;

uses Math, SysUtils;

type TCity = record Number: LongInt; X, Y: Double end;

var
  Left: array[1..1000000] of TCity;
  Here: TCity;
  Line: AnsiString;
  Count, Nearest, I: LongInt;

function Distance(const City: TCity): Double;
begin
  Distance := Hypot(City.X - Here.X, City.Y - Here.Y)
end;

begin
  repeat ReadLn(Line) until Trim(Line) = 'NODE_COORD_SECTION';
  Count := 0;
  {$I-} { so that the word EOF ends the loop, and not the program }
  while not SeekEof do
  begin
    with Left[Count + 1] do ReadLn(Number, X, Y);
    if IOResult <> 0 then Break;
    Inc(Count)
  end;
  {$I+}

  Here := Default(TCity);
  while Count > 0 do
  begin
    Nearest := 1;
    for I := 2 to Count do
      if Distance(Left[I]) < Distance(Left[Nearest]) then Nearest := I;
    Here := Left[Nearest];
    Left[Nearest] := Left[Count];
    Dec(Count);
    WriteLn(Here.Number)
  end
end.
