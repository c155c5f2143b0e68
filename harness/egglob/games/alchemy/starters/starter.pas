{ An Alchemy entry: take the first square that fits. Filling lines on purpose earns far more. }
unit Solver;

interface

function Alchemy(size: PtrInt; board, cleared: PByte; piece, piecesLeft: PtrInt;
                 privStorage: Pointer): PtrInt;

implementation

uses Dos;

const
  Wild = 255;
  Discard = -1;

function Alchemy(size: PtrInt; board, cleared: PByte; piece, piecesLeft: PtrInt;
                 privStorage: Pointer): PtrInt;
var
  cell, x, y: LongInt;
  anywhere, company: Boolean;

  function Suits(x, y: LongInt): Boolean;
  var
    other: Byte;
  begin
    if (x < 0) or (y < 0) or (x = size) or (y = size) or (board[x + size * y] = 0) then Exit(True);
    company := True;
    other := board[x + size * y];
    Result := (piece = Wild) or (other = Wild) or (piece div 16 = other div 16)
      or (piece mod 16 = other mod 16);
  end;

begin
  anywhere := True;
  for cell := 0 to size * size - 1 do
    if board[cell] <> 0 then anywhere := False;

  Result := Discard;
  for cell := 0 to size * size - 1 do
  begin
    x := cell mod size;
    y := cell div size;
    company := anywhere;
    if (board[cell] = 0) and Suits(x - 1, y) and Suits(x + 1, y) and Suits(x, y - 1)
      and Suits(x, y + 1) and company then
    begin
      if cleared[cell] = 0 then Exit(cell);
      if Result = Discard then Result := cell;
    end;
  end;
end;

initialization
  { For when you call Random: compare --repeat gives each repeat another seed. }
  if GetEnv('EGGLOB_SEED') <> '' then Val(GetEnv('EGGLOB_SEED'), RandSeed);
end.
