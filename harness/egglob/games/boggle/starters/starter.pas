{ An EggLob entry. It looks for each word on the cubes as dealt.
  To score more, rearrange the puzzle first; to pay less for time, index the dictionary. }
unit Solver;

interface

function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;

implementation

uses Dos;

type
  Cells = set of 0..48;

{ Can the word be spelled from (row, col) on, without the used cells? }
function Spells(word, puzzle: PChar; side, row, col: LongInt; used: Cells): Boolean;
var
  cell, i: LongInt;
begin
  cell := col + side * row;
  if (row < 0) or (row >= side) or (col < 0) or (col >= side) then Exit(False);
  if (cell in used) or (puzzle[cell] <> word^) then Exit(False);
  if word^ = 'Q' then
  begin
    Inc(word);
    if word^ <> 'U' then Exit(False); { the Q cube spells QU }
  end;
  if word[1] = #0 then Exit(True);
  for i := 0 to 8 do
    if Spells(word + 1, puzzle, side, row + i div 3 - 1, col + i mod 3 - 1, used + [cell]) then
      Exit(True);
  Result := False;
end;

function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
var
  i, cell: LongInt;
begin
  Result := 0;
  for i := 0 to dictSize - 1 do
    if StrLen(dictionary[i]) >= 3 then
      for cell := 0 to dimension * dimension - 1 do
        if (puzzle[cell] = dictionary[i]^) and
           Spells(dictionary[i], puzzle, dimension, cell div dimension, cell mod dimension, []) then
        begin
          wordsFound[Result] := dictionary[i]; { the pointer itself, not a copy }
          Inc(Result);
          Break;
        end;
end;

initialization
  { For when you call Random: compare --repeat gives each repeat another seed. }
  if GetEnv('EGGLOB_SEED') <> '' then Val(GetEnv('EGGLOB_SEED'), RandSeed);
end.
