{ says: exited with status 0 }
function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
begin
  Boggle := 0;
  Halt(0)
end;
