{ says: returned -1 }
function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
begin
  Boggle := -1
end;
