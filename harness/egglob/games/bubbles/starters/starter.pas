{ A Bubbles entry: take the first group that there is. Larger groups earn far more. }
unit Solver;

interface

{ PtrInt is C's long. Style is 0 for breaker, and 1 for samegame. }
function Bubbles(rows, columns: PtrInt; board: PChar; style: PtrInt; moves: PPtrInt;
                 privStorage: Pointer): PtrInt;

implementation

uses Dos;

type
  TCells = array[0..31, 0..31] of Char; { by column, then by height, with a rim of empty cells }

var
  cells: TCells;

procedure Take(x, y: LongInt; colour: Char);
begin
  if cells[x, y] <> colour then Exit;
  cells[x, y] := #0;
  Take(x - 1, y, colour);
  Take(x + 1, y, colour);
  Take(x, y - 1, colour);
  Take(x, y + 1, colour);
end;

procedure Settle(closing: Boolean);
var
  settled: TCells;
  x, y, column, top: LongInt;
begin
  settled := Default(TCells);
  column := 1;
  for x := 1 to 30 do
  begin
    top := 0;
    for y := 1 to 30 do
      if cells[x, y] <> #0 then
      begin
        Inc(top);
        settled[column, top] := cells[x, y];
      end;
    if (top > 0) or not closing then Inc(column);
  end;
  cells := settled;
end;

function Bubbles(rows, columns: PtrInt; board: PChar; style: PtrInt; moves: PPtrInt;
                 privStorage: Pointer): PtrInt;
var
  cell, x, y: LongInt;
begin
  cells := Default(TCells);
  for cell := 0 to rows * columns - 1 do
    cells[1 + cell mod columns, rows - cell div columns] := board[cell];

  Result := 0;
  cell := 0;
  while cell < rows * columns do
  begin
    x := 1 + cell mod columns;
    y := rows - cell div columns;
    if (cells[x, y] <> #0) and (cells[x, y] in [cells[x + 1, y], cells[x, y - 1]]) then
    begin
      moves[Result] := cell;
      Inc(Result);
      Take(x, y, cells[x, y]);
      Settle(style = 1);
      cell := 0;
    end
    else
      Inc(cell);
  end;
end;

initialization
  { For when you call Random: compare --repeat gives each repeat another seed. }
  if GetEnv('EGGLOB_SEED') <> '' then Val(GetEnv('EGGLOB_SEED'), RandSeed);
end.
