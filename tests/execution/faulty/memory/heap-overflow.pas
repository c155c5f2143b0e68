{ says: an allocation was refused }
function Boggle(dimension: LongInt; puzzle: PChar; dictSize: LongInt;
                dictionary, wordsFound: PPChar; privStorage: Pointer): LongInt;
begin
  GetMem(privStorage, PtrUInt(dimension) shl 31);
  Boggle := 0
end;
