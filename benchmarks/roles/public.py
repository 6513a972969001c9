"""The public data sets' columns, with model-labelled roles. Other columns play none."""

_MILWAUKEE = """PropType=class, Address=address, Year_Built=year_built, Lotsize=lot_area,
    Sale_date=date, Sale_price=price"""
_LATER = f"{_MILWAUKEE}, taxkey=id, PropertyID=?id, nbhd=neighborhood, FinishedSqft=living_area"
_EARLIER_SALES = ", ".join(
    f"ID{n} Prior Sale Price=price, ID{n} Prior Sale Date=date, ID{n} Prior Book Page=deed"
    for n in (1, 2, 3)
)
PUBLIC = {
    "ames/ames.csv": """PID=id, Lot Area=lot_area, Neighborhood=neighborhood, Bldg Type=?class,
        Overall Cond=condition, Year Built=year_built, Gr Liv Area=living_area, Mo Sold=date,
        Yr Sold=date, Sale Condition=valid, SalePrice=price""",
    "ames/ames_geo.csv": "PID=id, Longitude=x, Latitude=y",
    "burlington/property_details.csv": """ParcelID=id, AccountNumber=?id, StreetNumber=address,
        StreetName=address, LandUse=class, CurrentAcres=lot_area, FinishedArea=living_area,
        CurrentValue=total_value, CurrentLandValue=land_value, CurrentBuildingValue=building_value,
        YearBlt=year_built, SaleDate=date, SalePrice=price, LegalReference=deed,
        Depreciation=depreciation, PropertyCenterPoint=geometry""",
    "cook/sales_and_assessments.csv.gz": """PIN=id, SALE_YEAR=date, SALE_PRICE=price,
        ASSESSED_VALUE=total_value""",
    "hartford/sales.csv": """ParcelID=id, PropertyID=?id, xrCompositeLandUseID=class,
        LocationStartNumber=address, StreetNameAndWay=address, xrPrimaryNeighborhoodID=neighborhood,
        LandSF=lot_area, TotalFinishedArea=living_area, SaleDate=date, SalePrice=price,
        TotalAppraisedValue=total_value, LegalReference=deed, xrSalesValidityID=valid""",
    "king_county/kc_house_data.csv": """id=id, date=date, price=price, sqft_living=living_area,
        sqft_lot=lot_area, condition=condition, yr_built=year_built, zipcode=neighborhood, lat=y,
        long=x""",
    "lebanon/LebParcels.shp": "MAP_LOT=map_id, GIS_ID=?map_id",
    "lebanon/nhdra.csv": f"""rem pid=id, rem prcl locn=address, book pg=deed, saleprice=price,
        saledate=date, qualified=valid, rem use code=class, prc ttl lnd area acres=lot_area,
        prc ttl assess bldg=building_value, prc ttl assess lnd=land_value,
        prc ttl assess=total_value, cns area living=living_area, vns ayb=year_built,
        cns pct good=percent_good, cns eyb code=condition, lnd nbhd=neighborhood,
        {_EARLIER_SALES}""",
    "lucas/house.csv.gz": """price=price, yrbuilt=year_built, TLA=living_area, lotsize=lot_area,
        sdate=date, avalue=total_value, long=x, lat=y""",
    "lyme/buildings.tsv": """PID=id, Building #=building, Year Built=year_built, Model=class,
        Living Area=living_area, Replacement Cost=replacement_cost, Percent Good=percent_good,
        Value after Depreciation=building_value""",
    "milwaukee/sales_2018.csv": f"{_MILWAUKEE}, Taxkey=id, Nbhd=neighborhood, Fin_sqft=living_area",
    "milwaukee/sales_2019.csv": _LATER,
    "milwaukee/sales_2022.csv": _LATER,
    "socal/listings.csv": "id=id, price=price, city=neighborhood, living_area=living_area",
}
