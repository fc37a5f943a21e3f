#pragma once

// PostgreSQL's headers redefine printf and its kin, which the standard library's must see first.
#include <cstdio>
#include <locale>
#include <string>

extern "C" {
#include <postgres.h>
// The others need postgres.h.
#include <access/tupmacs.h>
#include <catalog/pg_type.h>
#include <fmgr.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
}
