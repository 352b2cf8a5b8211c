package graph

// The numbers of the fields that the index looks into, by message.
const (
	savedModelMetaGraphs = 2

	metaInfo        = 1
	metaGraphDef    = 2
	metaSaver       = 3
	metaCollections = 4
	metaSignatures  = 5
	metaAssets      = 6
	metaObjects     = 7

	infoOps        = 2
	infoTags       = 4
	infoVersion    = 5
	infoGitVersion = 6

	opListOp = 1

	objectsFunctions = 2

	graphNode     = 1
	graphLibrary  = 2
	graphVersions = 4

	libraryFunction   = 1
	libraryGradient   = 2
	libraryRegistered = 3

	functionSignature  = 1
	functionNode       = 3
	functionRet        = 4
	functionAttr       = 5
	functionControlRet = 6
	functionArgAttr    = 7
	functionResourceID = 8

	nodeName     = 1
	nodeOp       = 2
	nodeInput    = 3
	nodeDevice   = 4
	nodeAttr     = 5
	nodeFullType = 7

	valueList   = 1
	valueString = 2 // in a ListValue too
	valueTensor = 8 // likewise

	tensorDType   = 1
	tensorShape   = 2
	tensorFloats  = 5
	tensorInts    = 7
	tensorStrings = 8
	tensorInt64s  = 10
)
