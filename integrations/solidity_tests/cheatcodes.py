"""What each cheatcode of forge 1.3 to 1.8 can do that matters to a campaign. Hardhat 3 has a subset."""

from enum import Flag, auto


class Effect(Flag):
    NONE = 0
    READS_FILES = auto()
    WRITES_FILES = auto()
    RUNS_PROGRAMS = auto()
    LOADS_ARTIFACTS = auto()
    READS_VARIABLE = auto()  # the one that its first argument names
    READS_ENVIRONMENT = auto()  # any variable
    SETS_VARIABLE = auto()  # for the whole process
    USES_NETWORK = auto()
    READS_CLOCK = auto()  # or anything else that differs from one run to the next
    READS_LOGS = auto()
    MEASURES_GAS = auto()
    SNAPSHOTS_GAS = auto()  # it measures, but that decides nothing unless the result is used or checked
    IS_RANDOM = auto()  # it draws on the fuzz seed
    COUNTS_CALLS = auto()  # even those that change nothing
    RECORDS_READS = auto()  # of storage


EVERY_EFFECT = ~Effect.NONE

_BY_EFFECT = {
    Effect.READS_FILES: """
        eip712HashStruct eip712HashType exists getBroadcast getBroadcasts getDeployment getDeployments
        isDir isFile loadAllocs readDir readFile readFileBinary readLine readLink""",
    Effect.READS_FILES | Effect.READS_CLOCK: "fsMetadata",
    Effect.WRITES_FILES: "createDir dumpState removeDir removeFile writeFile writeFileBinary writeLine",
    Effect.WRITES_FILES | Effect.READS_FILES: "copyFile writeJson writeToml",
    Effect.RUNS_PROGRAMS: "ffi ffiBytes ffiString ffiUint tryFfi",
    Effect.LOADS_ARTIFACTS: """
        deployCode getArtifactPathByCode getArtifactPathByDeployedCode getCode getDeployedCode
        getSelectors""",
    Effect.READS_VARIABLE: "envAddress envBool envBytes envBytes32 envExists envInt envOr envString envUint",
    Effect.READS_ENVIRONMENT: "getChain resolveEnv rpcUrl rpcUrlStructs rpcUrls",
    Effect.SETS_VARIABLE: "setEnv",
    Effect.USES_NETWORK: """
        createFork createSelectFork eth_getLogs getRawBlockHeader rollFork rpc rpcJson selectFork
        transact""",
    Effect.READS_CLOCK: "prompt promptAddress promptSecret promptSecretUint promptUint unixTime",
    Effect.READS_LOGS: """
        expectEmit expectEmitAnonymous expectKeychainAdminVerified expectKeychainVerified
        expectLogoURIUpdated expectTip20LogoURIUpdated getRecordedLogs getRecordedLogsJson recordLogs""",
    Effect.MEASURES_GAS: "expectCallMinGas lastCallGas lastFrameGas",
    Effect.MEASURES_GAS | Effect.READS_LOGS: "startDebugTraceRecording stopAndReturnDebugTraceRecording",
    Effect.SNAPSHOTS_GAS: "snapshotGasLastCall snapshotGasLastFrame startSnapshotGas stopSnapshotGas",
    Effect.IS_RANDOM: """
        randomAddress randomBool randomBytes randomBytes4 randomBytes8 randomInt randomUint
        setArbitraryStorage shuffle""",
    Effect.COUNTS_CALLS: "expectCall expectDelegateCall mockCalls",
    Effect.RECORDS_READS: """
        accesses getStateDiff getStateDiffJson getStorageAccesses registerSloadHook
        stopAndReturnStateDiff""",
    Effect.NONE: """
        _expectCheatcodeRevert accessList activeFork addr allowCheatcodes assertApproxEqAbs
        assertApproxEqAbsDecimal assertApproxEqRel assertApproxEqRelDecimal assertEq assertEqDecimal
        assertFalse assertGe assertGeDecimal assertGt assertGtDecimal assertLe assertLeDecimal assertLt
        assertLtDecimal assertNotEq assertNotEqDecimal assertTrue assume assumeImplicitApproval
        assumeNoRevert attachBlob attachDelegation blobBaseFee blobhashes bound breakpoint broadcast
        broadcastRawTransaction chainId clearMockedCalls cloneAccount closeFile coinbase
        computeCreate2Address computeCreateAddress contains cool coolSlot copyStorage createEd25519Key
        createWallet currentFilePath deal deleteSnapshot deleteSnapshots deleteStateSnapshot
        deleteStateSnapshots deriveKey difficulty ecAddAffine ecAddProjective ecMulAffine ecMulProjective
        eip712HashTypedData ensNamehash etch executeTransaction expectCreate expectCreate2
        expectPartialRevert expectRevert expectSafeMemory expectSafeMemoryCall fee foundryVersionAtLeast
        foundryVersionCmp fromRlp getBlobBaseFee getBlobhashes getBlockNumber getBlockTimestamp
        getChainId getEvmVersion getFoundryVersion getLabel getMappingKeyAndParentOf getMappingLength
        getMappingSlotAt getNonce getStorageSlots getWallets indexOf interceptInitcode isContext
        isImplicitlyApproved isIsolateMode isPersistent keyExists keyExistsJson keyExistsToml label load
        makePersistent mockCall mockCallRevert mockFunction noAccessList parseAddress parseBool
        parseBytes parseBytes32 parseInt parseJson parseJsonAddress parseJsonAddressArray
        parseJsonArrayLength parseJsonBool parseJsonBoolArray parseJsonBytes parseJsonBytes32
        parseJsonBytes32Array parseJsonBytesArray parseJsonInt parseJsonIntArray parseJsonKeys
        parseJsonString parseJsonStringArray parseJsonType parseJsonTypeArray parseJsonUint
        parseJsonUintArray parseToml parseTomlAddress parseTomlAddressArray parseTomlBool
        parseTomlBoolArray parseTomlBytes parseTomlBytes32 parseTomlBytes32Array parseTomlBytesArray
        parseTomlInt parseTomlIntArray parseTomlKeys parseTomlString parseTomlStringArray parseTomlType
        parseTomlTypeArray parseTomlUint parseTomlUintArray parseUint pauseGasMetering pauseTracing prank
        prevrandao projectRoot publicKeyEd25519 publicKeyP256 readCallers record
        registerMappingSstoreHook registerSstoreHook rememberKey rememberKeys replace resetGasMetering
        resetNonce resumeGasMetering resumeTracing revertTo revertToAndDelete revertToState
        revertToStateAndDelete revokePersistent roll serializeAddress serializeBool serializeBytes
        serializeBytes32 serializeInt serializeJson serializeJsonType serializeString serializeUint
        serializeUintToHex setBlockhash setEvmVersion setLogoURI setNonce setNonceUnsafe setSeed
        setTip20LogoURI sign signAndAttachDelegation signCompact signDelegation signEd25519 signKeychain
        signKeychainAdmin signP256 signWithNonceUnsafe skip sleep snapshot snapshotState snapshotValue
        sort split startBroadcast startMappingRecording startPrank startStateDiffRecording stopBroadcast
        stopExpectSafeMemory stopMappingRecording stopPrank stopRecord store toBase64 toBase64URL
        toLowercase toRlp toString toUppercase trim txGasPrice verifyEd25519 warmSlot warp""",
}
_EFFECTS = {name: effect for effect, names in _BY_EFFECT.items() for name in names.split()}


def is_cheatcode_name(name: str) -> bool:
    return name in _EFFECTS


def effect_of(name: str) -> Effect:
    """One that came with a later forge could do anything."""
    return _EFFECTS.get(name, EVERY_EFFECT)
