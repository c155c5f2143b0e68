{ A word-ladder entry: breadth-first search, backwards from the end.
  To pay less for time, keep an index in privStorage. }
unit Solver;

interface

function Ladder(start, finish: PChar; dictSize: LongInt; dictionary, chain: PPChar;
                privStorage: Pointer): LongInt;

implementation

uses Dos, Strings;

function OneApart(a, b: PChar): Boolean;
var
  place, changed: LongInt;
begin
  changed := 0;
  for place := 0 to StrLen(a) - 1 do
    if a[place] <> b[place] then Inc(changed);
  Result := changed = 1;
end;

function Ladder(start, finish: PChar; dictSize: LongInt; dictionary, chain: PPChar;
                privStorage: Pointer): LongInt;
var
  words: array of PChar;  { those reached, in order; then those not yet reached }
  next: array of LongInt; { towards the end, or -1 }
  total, reached, here, i: LongInt;

  procedure Reach(index, from: LongInt);
  var
    word: PChar;
  begin
    word := words[index];
    words[index] := words[reached];
    words[reached] := word;
    next[reached] := from;
    Inc(reached);
  end;

begin
  SetLength(words, dictSize);
  SetLength(next, dictSize);
  total := 0;
  reached := 0;
  for i := 0 to dictSize - 1 do
    if StrLen(dictionary[i]) = StrLen(finish) then
    begin
      words[total] := dictionary[i];
      if StrComp(dictionary[i], finish) = 0 then Reach(total, -1);
      Inc(total);
    end;

  here := 0;
  while (here < reached) and (StrComp(words[here], start) <> 0) do
  begin
    for i := reached to total - 1 do
      if OneApart(words[here], words[i]) then Reach(i, here);
    Inc(here);
  end;

  Result := 0;
  if here < reached then
    repeat
      chain[Result] := words[here];
      Inc(Result);
      here := next[here];
    until here < 0;
end;

initialization
  { For when you call Random: compare --repeat gives each repeat another seed. }
  if GetEnv('EGGLOB_SEED') <> '' then Val(GetEnv('EGGLOB_SEED'), RandSeed);
end.
