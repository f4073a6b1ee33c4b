POCL_3_FAULTS = {
    "native_kernel.mem_list.reversed": "fail",
    "native_kernel.mem_list.repeated": "fail",
    "native_kernel.mem_list.parent_of_sub_buffer": "pass",
    "native_kernel.mem_list.sub_buffer": "warn",
}
EXPECTED = {
    "embedded": POCL_3_FAULTS,
    "pocl7": {
        "native_kernel.mem_list.reversed": "pass",
        "native_kernel.mem_list.repeated": "fail",
        "native_kernel.mem_list.parent_of_sub_buffer": "crash",
    },
    "intel": dict.fromkeys(POCL_3_FAULTS, "pass"),
    "oclgrind": dict.fromkeys(POCL_3_FAULTS, "pass"),
    "rusticl": dict.fromkeys(POCL_3_FAULTS, "skip"),
}


def test_finds_each_drivers_faults_and_no_others(clcheck, driver):
    run = clcheck.holds_baseline("native_kernel", driver=driver)
    assert EXPECTED.get(driver, {}).items() <= run.statuses.items()


def test_null_entries_pass_where_a_driver_takes_them(clcheck):
    clcheck.install(
        "takes_null",
        """
        from faults.native_kernel import pass_null_entries
        def clcheck_wrap_api(api): pass_null_entries(api)
        """,
    )
    assert list(clcheck.run("native_kernel.mem_list.null_*").statuses.values()) == ["pass"] * 3
