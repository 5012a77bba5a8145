// The numbers of dottok.h and dottok_managed.h, under the same names.

const callGet = 0;
const callMetadata = 1;
const callEncode = 2;
const callEncodeBatch = 3;
const callEncodeOffsets = 4;
const callCount = 5;
const callTruncate = 6;
const callModelInputs = 7;
const callEncodeParts = 8;
const callExpandMedia = 9;
const callDecode = 10;
const callDecodeStream = 11;
const callTokenBytes = 12;
const callTokenToId = 13;
const callIdToToken = 14;
const callChat = 15;
const callChatText = 16;
const callChatMask = 17;
const callEncodeTruncated = 18;
const callChunks = 19;
const callTokenIds = 20;
const callDecodeUntil = 21;

const noSpecialTokens = 1;
const splitSpecialTokens = 2;
const skipSpecialTokens = 32;
const skipUnknownIds = 64;
const flush = 128;
const textUtf16 = 512;
const noPrefixSpace = 2048;
const keepEnd = 4096;
const pairs = 8192;
const splitIntoWords = 16384;
const wordIds = 32768;
const sequenceIds = 65536;
const specialTokensMask = 131072;

const bosId = 0;
const eosId = 1;
const padId = 2;
const unkId = 3;
const clsId = 14;
const sepId = 15;
const maskId = 16;
const modelMaxLength = 17;
const vocabSize = 64;
const usesTypeIds = 65;

const idsAdded = 0;
const idsSpecial = 1;
const idsControl = 2;
const idsStop = 3;

const partUntrusted = 0;
const partTrusted = 1;
const partRun = 2;

const valueJson = 0;
const valueString = 1;
const valueTrusted = 2;
const valueOpaque = 3;
const valueList = 4;
const valueDict = 5;
const valueBits = 3;

const notFound = 6;
const none = 0xFFFFFFFF;
const goesOn = 0x80000000;
const streamStopped = 319;
