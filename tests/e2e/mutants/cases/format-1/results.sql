BEGIN TRANSACTION;
CREATE TABLE evidence (id TEXT PRIMARY KEY, fingerprints TEXT);
INSERT INTO "evidence" VALUES('91c925b6c4acc35ec56f7965d18280e3','{"test/Code.t.sol:Suite:test_add()": "ec40557fa675cbf33d9f784555baf638"}');
CREATE TABLE suite (project TEXT PRIMARY KEY, tests TEXT, flaky TEXT);
INSERT INTO "suite" VALUES('02d60af98a462fe2511a4d7c49fe85ae','[["test/Code.t.sol", "Suite", "test_add()"]]','[]');
CREATE TABLE verdicts
        (mutant TEXT PRIMARY KEY, setup TEXT, project TEXT, verdict TEXT, evidence TEXT);
INSERT INTO "verdicts" VALUES('04961ddcea','2d8bbfc6a2ddb60c66e233dd817e2240','02d60af98a462fe2511a4d7c49fe85ae','{"status": "Survived", "killer": null, "reason": "", "counterexample": "", "failed_test": "", "tests_run": [], "rebuilt": false, "log": "", "other_killers": [], "reached_by": [["test/Code.t.sol", "Suite", "test_add()"]], "is_reused": false}','91c925b6c4acc35ec56f7965d18280e3');
INSERT INTO "verdicts" VALUES('2b5108d8e1','2d8bbfc6a2ddb60c66e233dd817e2240','02d60af98a462fe2511a4d7c49fe85ae','{"status": "Killed", "killer": ["test/Code.t.sol", "Suite", "test_add()"], "reason": "EvmError: Revert", "counterexample": "", "failed_test": "", "tests_run": [], "rebuilt": false, "log": "", "other_killers": [], "reached_by": [], "is_reused": false}','91c925b6c4acc35ec56f7965d18280e3');
INSERT INTO "verdicts" VALUES('2bd448f0bb','2d8bbfc6a2ddb60c66e233dd817e2240','02d60af98a462fe2511a4d7c49fe85ae','{"status": "Killed", "killer": ["test/Code.t.sol", "Suite", "test_add()"], "reason": "EvmError: Revert", "counterexample": "", "failed_test": "", "tests_run": [], "rebuilt": false, "log": "", "other_killers": [], "reached_by": [], "is_reused": false}','91c925b6c4acc35ec56f7965d18280e3');
INSERT INTO "verdicts" VALUES('53465b8559','2d8bbfc6a2ddb60c66e233dd817e2240','02d60af98a462fe2511a4d7c49fe85ae','{"status": "Survived", "killer": null, "reason": "", "counterexample": "", "failed_test": "", "tests_run": [], "rebuilt": false, "log": "", "other_killers": [], "reached_by": [["test/Code.t.sol", "Suite", "test_add()"]], "is_reused": false}','91c925b6c4acc35ec56f7965d18280e3');
INSERT INTO "verdicts" VALUES('deb4dd1c3c','2d8bbfc6a2ddb60c66e233dd817e2240','02d60af98a462fe2511a4d7c49fe85ae','{"status": "Killed", "killer": ["test/Code.t.sol", "Suite", "test_add()"], "reason": "EvmError: Revert", "counterexample": "", "failed_test": "", "tests_run": [], "rebuilt": false, "log": "", "other_killers": [], "reached_by": [], "is_reused": false}','91c925b6c4acc35ec56f7965d18280e3');
COMMIT;
PRAGMA user_version = 1;
