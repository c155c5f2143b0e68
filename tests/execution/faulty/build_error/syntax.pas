{ says: syntax.pas(5 }
function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
begin
  Boggle := ;
end;
